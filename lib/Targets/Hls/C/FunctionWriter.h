// Translates one function.
//
// A value that is used once, in its own block, stands inline at that use. If it
// reads memory and something may write before that, it gets a variable after
// all.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_FUNCTIONWRITER_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_FUNCTIONWRITER_H

#include "NestRequest.h"
#include "Targets/Hls/C/Arrays.h"
#include "Targets/Hls/C/Names.h"
#include "Targets/Hls/C/Statements.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

namespace polyperfect::hls {

/// A function or a global, as the code that uses it sees it.
struct FileSymbol {
  mlir::Operation *op;
  std::string name;
  /// For each argument of a function that is an array of C with a dynamic first
  /// size: whether that size is passed. Empty until that is decided.
  llvm::SmallVector<bool> takesSize = {};
  std::string head = {}, body = {};
};

/// What the functions of one file share.
struct FileScope {
  NestRequest options;
  unsigned indexWidth;
  Names names{};
  llvm::DenseMap<mlir::StringAttr, FileSymbol> symbols{};
};

class FunctionWriter {
public:
  explicit FunctionWriter(FileScope &file)
      : file(file), indexWidth(file.indexWidth), names(&file.names),
        labels(&noNames) {}

  /// Fills in `symbol`. Its callees should come first.
  void write(FileSymbol &symbol);

private:
  /// The scalars and pointers that stand for some values.
  using Parts = llvm::SmallVector<Expression>;

  // Values and variables, in FunctionWriter.cpp.
  Expression read(mlir::Value value);
  Parts read(mlir::ValueRange values);
  /// One that may be used any number of times, and later.
  Expression hold(Expression value, llvm::StringRef wish = "");
  Expression hold(mlir::OpFoldResult value);
  void define(mlir::Value value, Expression expression);
  /// Takes the parts of `values` from the front of `parts`.
  void bindParts(mlir::ValueRange values, llvm::ArrayRef<Expression> parts);
  /// A variable for the values of `like`. It is not yet declared.
  Expression makeVariable(Expression like, std::string name);
  std::string takeName(llvm::StringRef wish, llvm::StringRef stem = "t");
  Parts makeVariables(mlir::Type type, const std::string &name);
  void declare(const Expression &variable, const Expression *value = nullptr);
  static Statement assignment(const Expression &place, const Expression &value);
  /// Sets all at once.
  void assign(llvm::ArrayRef<Expression> variables, Parts values);
  /// Gives a variable to each load that still waits for its use.
  void settleLoads();
  /// Appends all of `block` but its terminator.
  void writeBlock(mlir::Block &block);
  void writeOperation(mlir::Operation *op);

  // In Calls.cpp.
  void writeCall(mlir::func::CallOp op);
  void writeReturn(mlir::Operation *op, llvm::ArrayRef<Expression> outputs);

  // In Control.cpp.
  bool writeControl(mlir::Operation *op);
  Parts carry(mlir::Operation *loop, mlir::ValueRange inits,
              mlir::ValueRange arguments);
  const Expression *findReusable(mlir::Value value, mlir::Operation *op);
  void writeIf(mlir::Operation *op, const Expression &test);
  struct Bounds;
  Bounds readBounds(mlir::affine::AffineForOp loop);
  Bounds readBounds(mlir::scf::ForOp loop);
  void writeFor(mlir::Operation *loop, const Bounds &bounds,
                mlir::ValueRange inits);
  void writeWhile(mlir::scf::WhileOp loop);
  void appendLoop(mlir::Operation *loop, std::string label,
                  Statement statement);
  std::string takeLabel(mlir::Operation *loop, llvm::StringRef counter);

  // In Memory.cpp.
  bool writeMemory(mlir::Operation *op);
  const Array &getArray(mlir::Value memref);
  void writeAllocation(mlir::Operation *op);
  void writeFree(const Array &array);
  std::optional<Array> makeView(mlir::Operation *op);

  // In Pragmas.cpp.
  Statements writePragmas(mlir::Operation *loop);

  FileScope &file;
  unsigned indexWidth;
  Names noNames, names, labels;
  Statements *current = nullptr;
  unsigned numVariables = 0;
  llvm::DenseMap<mlir::Value, Expression> scalars;
  llvm::DenseMap<mlir::Value, Array> arrays;
  /// The inline values that read memory and are not yet used.
  llvm::SmallSetVector<mlir::Value, 8> waitingLoads;
  /// The carried values and results whose variables stand for nothing else.
  llvm::DenseSet<mlir::Value> owners;
  /// The `alloca`s of the open blocks that are on the heap.
  llvm::SmallVector<mlir::Value> toFree;
};

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_FUNCTIONWRITER_H
