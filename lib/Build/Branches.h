// Rewrites of single `affine.if` and `scf.if` operations.
#ifndef POLYPERFECT_LIB_BUILD_BRANCHES_H
#define POLYPERFECT_LIB_BUILD_BRANCHES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// Whether `op` is an `affine.if` or an `scf.if`.
bool isBranch(mlir::Operation *op);

/// Whether a result of `op` may be an operand of an affine map. Such a value
/// cannot come out of an `scf.if` or an `arith.select`.
bool definesAffineOperand(mlir::Operation *op);

/// Builds the value of `expr`; the first `numDims` operands are dimensions.
mlir::Value buildIndex(mlir::OpBuilder &builder, mlir::Location location,
                       mlir::AffineExpr expr, unsigned numDims,
                       mlir::ValueRange operands);

/// Builds an `i1` that says whether `guard` holds, from one `arith.cmpi` for
/// each constraint.
mlir::Value buildCondition(mlir::OpBuilder &builder,
                           mlir::affine::AffineIfOp guard);

/// Builds the negation of the `i1` `condition`, with no exclusive or.
mlir::Value buildNegation(mlir::OpBuilder &builder, mlir::Location location,
                          mlir::Value condition);

/// Replaces a branch by its `side`, whose operations move in front of `place`.
void inlineSide(mlir::RewriterBase &rewriter, mlir::Block *side,
                mlir::Operation *place);

/// Turns each `affine.if` in `loop`, but in no `affine.for` inside it, into an
/// `scf.if`. Returns whether there was one.
bool convertToScfIfs(mlir::RewriterBase &rewriter,
                     mlir::affine::AffineForOp loop);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BUILD_BRANCHES_H
