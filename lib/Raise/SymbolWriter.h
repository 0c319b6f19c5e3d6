#ifndef POLYPERFECT_LIB_RAISE_SYMBOLWRITER_H
#define POLYPERFECT_LIB_RAISE_SYMBOLWRITER_H

#include "Analysis/IndexReader.h"
#include "Build/Indices.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"

namespace polyperfect {

/// Turns what an `IndexReader` read into affine maps, and computes their
/// symbols before the nest.
class SymbolWriter {
public:
  /// The nest is the last loop in `scope`.
  SymbolWriter(mlir::OpBuilder &builder, mlir::Operation *scope,
               IndexReader &reader)
      : builder(builder), scope(scope), reader(reader) {}

  /// `exprs` must be affine. Loop `k` in them is `counters[k]`.
  BoundMap bind(llvm::ArrayRef<poly::Expr> exprs, mlir::ValueRange counters);

  /// An expression that an affine map can compute, and that equals `expr` where
  /// that is within `range`, and else lies beyond the same end. There is none
  /// if the counters of the loops that the reader is in are too large.
  std::optional<poly::Expr> fit(const poly::Expr &expr, const Interval &range);

  /// A new symbol for `expr` modulo the width of an index. It must be affine
  /// and use no loop.
  poly::Expr wrap(const poly::Expr &expr);

  /// A new symbol for the greatest of `exprs`, which must fit and use no loop.
  poly::Expr takeGreatest(llvm::ArrayRef<poly::Expr> exprs);

  /// A new symbol for the least of `spans` divided by `step`, rounded up. They
  /// must be affine and use no loop. A step below 1 counts as 1. There is none
  /// if an index might not hold it.
  std::optional<poly::Expr> divide(llvm::ArrayRef<poly::Expr> spans,
                                   const poly::Expr &step);

private:
  mlir::Value getSymbol(unsigned parameter);
  mlir::Value hoist(mlir::Value value);
  mlir::Value clamp(const poly::Expr &expr, const Interval &range);
  void moveBeforeNest();

  mlir::OpBuilder &builder;
  mlir::Operation *scope;
  IndexReader &reader;
  mlir::IRMapping hoisted;
  llvm::DenseMap<unsigned, mlir::Value> symbols;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_SYMBOLWRITER_H
