// The interpreter's memory: buffers, views of them, and checked accesses.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_MEMORY_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_MEMORY_H

#include "Validate/Interpret/Interpreter.h"

#include <exception>

namespace polyperfect::validate {

/// Ends a run early. Only `interpret` catches it.
struct StopRun : std::exception {
  StopRun(Run::End end, const char *cause) : end(end), cause(cause) {}
  const char *what() const noexcept override { return cause; }
  Run::End end;
  const char *cause;
};

[[noreturn]] inline void trap(const char *cause) {
  throw StopRun(Run::End::Trapped, cause);
}
[[noreturn]] inline void abandon(const char *cause) {
  throw StopRun(Run::End::Abandoned, cause);
}

/// The value of a memref is a `Scalar` that holds the number of its view.
class Memory {
public:
  Memory(std::vector<Storage> &buffers, const Inputs &inputs)
      : buffers(buffers), inputs(inputs) {}

  Scalar makeArgument(mlir::MemRefType type, unsigned position, bool noAlias);
  Scalar getGlobal(mlir::MemRefType type, llvm::StringRef symbol,
                   bool isConstant);
  /// `heapAllocation` is null for the stack.
  Scalar allocate(mlir::MemRefType type, llvm::ArrayRef<int64_t> dynamicSizes,
                  mlir::Operation *heapAllocation);
  void release(Scalar memref);
  Scalar makeSubview(Scalar memref, llvm::ArrayRef<int64_t> offsets,
                     llvm::ArrayRef<int64_t> sizes,
                     llvm::ArrayRef<int64_t> strides,
                     const llvm::SmallBitVector &dropped);

  llvm::ArrayRef<int64_t> getShape(Scalar memref) const;
  Scalar load(Scalar memref, llvm::ArrayRef<int64_t> subscripts);
  void store(Scalar memref, llvm::ArrayRef<int64_t> subscripts, Cell cell);
  /// A hash of the content of the memref. Adds the cells read to `work`.
  Scalar digest(Scalar memref, uint64_t &work);
  /// Gives all shared memory new content, and returns a hash of the old.
  Scalar meddle(uint64_t &work);

private:
  struct View {
    size_t buffer;
    int64_t offset;
    llvm::SmallVector<int64_t, 4> shape, strides;
    bool isWhole;
  };

  size_t addBuffer(std::string name, mlir::Type elementType,
                   llvm::ArrayRef<int64_t> shape, Storage::Content initial);
  void reseed(Storage &buffer) const;
  Scalar addView(View view);
  Scalar addWholeView(size_t buffer, llvm::ArrayRef<int64_t> shape);
  const View &getView(Scalar memref) const;
  Storage &getLiveBuffer(Scalar memref);
  int64_t locate(Scalar memref, llvm::ArrayRef<int64_t> subscripts) const;

  std::vector<Storage> &buffers;
  const Inputs &inputs;
  std::vector<View> views;
  uint64_t meddlings = 0;
  llvm::DenseMap<mlir::Type, size_t> sharedArguments;
  llvm::DenseMap<llvm::StringRef, Scalar> globals;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_MEMORY_H
