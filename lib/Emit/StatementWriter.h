#ifndef POLYPERFECT_LIB_EMIT_STATEMENTWRITER_H
#define POLYPERFECT_LIB_EMIT_STATEMENTWRITER_H

#include "Emit/Registers.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Writes statements into one perfect nest, at the insertion point of the
/// rewriter, along with the pure code that they need.
class StatementWriter {
public:
  /// `counters` are those of the loops around the insertion point.
  StatementWriter(mlir::RewriterBase &rewriter, const NestModel &model,
                  Invariants &invariants, Registers &registers,
                  mlir::ValueRange counters)
      : rewriter(rewriter), model(model), invariants(invariants),
        registers(registers), counters(counters),
        body(rewriter.getInsertionBlock()) {}

  /// Goes into the body of `loop`, the next one of the nest.
  void enter(mlir::affine::AffineForOp loop);
  /// Of all loops entered so far, and of those around the nest.
  mlir::ValueRange getCounters() const { return counters; }

  /// Leaves out its predicates.
  void write(const poly::Statement &statement);
  /// A value of the input, as `statement` sees it.
  mlir::Value getValue(mlir::Value value, const poly::Statement &statement);

  /// Moves the `affine.apply`s that it wrote into the maps of their users.
  void foldSubscripts();

private:
  mlir::Value resolve(mlir::Value value, const poly::Statement &statement,
                      mlir::IRMapping &local);
  void forgetOtherCounters(const poly::Statement &statement);
  mlir::Value multiply(const poly::StridedCounter &counter,
                       mlir::Location location);
  void recompute(mlir::Value value, const poly::Statement &statement,
                 mlir::IRMapping &local, mlir::IRMapping &cache);
  void redirectCells(const poly::Statement &statement, mlir::IRMapping &local);

  mlir::RewriterBase &rewriter;
  const NestModel &model;
  Invariants &invariants;
  Registers &registers;
  llvm::SmallVector<mlir::Value> counters;
  mlir::Block *body;
  /// What stands directly in `body`, and so serves all later statements.
  mlir::IRMapping unguarded;
  /// The expression that `unguarded` was computed with, for each counter of the
  /// input. A new schedule can give each statement another.
  llvm::DenseMap<mlir::Value, poly::Expr> boundCounters;
  llvm::SmallVector<mlir::affine::AffineApplyOp> applies;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_STATEMENTWRITER_H
