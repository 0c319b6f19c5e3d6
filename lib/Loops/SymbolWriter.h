#ifndef POLYPERFECT_LIB_LOOPS_SYMBOLWRITER_H
#define POLYPERFECT_LIB_LOOPS_SYMBOLWRITER_H

#include "Loops/IntegerReader.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"

namespace polyperfect {

/// Turns what an `IntegerReader` read into affine maps, and computes their
/// symbols before the nest.
class SymbolWriter {
public:
  struct Map {
    mlir::AffineMap map;
    llvm::SmallVector<mlir::Value> operands;
  };

  /// The nest is the last loop in `scope`.
  SymbolWriter(mlir::OpBuilder &builder, mlir::Operation *scope,
               IntegerReader &reader)
      : builder(builder), scope(scope), reader(reader) {}

  /// `exprs` must be affine. Loop `k` in them is `counters[k]`.
  Map bind(llvm::ArrayRef<poly::Expr> exprs, mlir::ValueRange counters);

  /// A new symbol for the least of `spans` divided by `step`, rounded up. They
  /// must be affine and use no loop. A step below 1 counts as 1.
  poly::Expr divide(llvm::ArrayRef<poly::Expr> spans, const poly::Expr &step);

private:
  mlir::Value getSymbol(unsigned parameter);
  mlir::Value hoist(mlir::Value value);
  void moveBeforeNest();

  mlir::OpBuilder &builder;
  mlir::Operation *scope;
  IntegerReader &reader;
  mlir::IRMapping hoisted;
  llvm::DenseMap<unsigned, mlir::Value> symbols;
};

/// `value` as an integer of `type`, of which one is `index`, or both are equal.
mlir::Value castIndex(mlir::OpBuilder &builder, mlir::Value value,
                      mlir::Type type, bool isUnsigned);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_LOOPS_SYMBOLWRITER_H
