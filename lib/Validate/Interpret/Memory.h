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
  void release(Scalar memref, bool isOnStack);
  Scalar makeSubview(Scalar memref, llvm::ArrayRef<int64_t> offsets,
                     llvm::ArrayRef<int64_t> sizes,
                     llvm::ArrayRef<int64_t> strides,
                     const llvm::SmallBitVector &dropped);

  std::pair<size_t, Layout> getPlace(Scalar memref) const {
    return {getView(memref).buffer, getView(memref)};
  }
  llvm::ArrayRef<int64_t> getShape(Scalar memref) const;
  /// Unknown if `memref` lacks a size, a stride or an offset that `type`
  /// states.
  Scalar cast(Scalar memref, mlir::MemRefType type) const;
  /// Abandons the run unless `memref` surely has the alignment.
  Scalar assumeAlignment(Scalar memref, uint64_t alignment) const;
  /// The buffer and the position of a cell. `alignment` is what the access
  /// states beyond the natural one, or else 1.
  std::pair<size_t, int64_t>
  locate(Scalar memref, llvm::ArrayRef<int64_t> subscripts, uint64_t alignment);
  /// A hash of the content of the memref. Adds the cells read to `work`.
  Scalar digest(Scalar memref, uint64_t &work);
  /// Gives all shared memory new content, and returns a hash of the old.
  Scalar meddle(uint64_t &work);

private:
  struct View : Layout {
    size_t buffer;
    bool isWhole;
  };

  Storage &addBuffer(std::string name, mlir::Type elementType,
                     const Layout &layout, Storage::Content initial);
  void reseed(Storage &buffer) const;
  Scalar addView(View view);
  Scalar addWholeView(size_t buffer, mlir::MemRefType type,
                      const Layout &layout);
  const View &getView(Scalar memref) const;
  Storage &getLiveBuffer(Scalar memref);

  std::vector<Storage> &buffers;
  const Inputs &inputs;
  std::vector<View> views;
  uint64_t meddlings = 0;
  llvm::DenseMap<mlir::Type, size_t> sharedArguments;
  llvm::DenseMap<llvm::StringRef, Scalar> globals;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_MEMORY_H
