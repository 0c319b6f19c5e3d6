// The back end turns branches into predicates that travel with the values, from
// the counters on. An operation runs only where all its operands have theirs.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_PREDICATION_H
#define POLYPERFECT_LIB_TARGETS_CGRA_PREDICATION_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// The `scf.if`s in `loop` whose condition is not computed after the branch
/// before them. The back end passes such a value through that branch as a block
/// argument, and cannot negate one.
llvm::SmallVector<mlir::scf::IfOp>
findStaleConditions(mlir::affine::AffineForOp loop);

/// Repeats the last operation of each such condition in front of its branch.
void refreshConditions(mlir::RewriterBase &rewriter,
                       mlir::affine::AffineForOp loop);

/// Makes the `else` of `branch`, which has no results, a branch of its own.
void splitSides(mlir::RewriterBase &rewriter, mlir::scf::IfOp branch);

/// Does so for each `scf.if` in `loop` whose sides have the same operations.
/// The back end would make one block of them, and pass it what no value can
/// carry.
void splitEqualSides(mlir::RewriterBase &rewriter,
                     mlir::affine::AffineForOp loop);

/// The `affine.if`s and `scf.if`s in `loop`.
unsigned countBranches(mlir::affine::AffineForOp loop);

/// Erases the operations in `loop` that have no effect and no user.
void eraseDeadOperations(mlir::RewriterBase &rewriter,
                         mlir::affine::AffineForOp loop);

/// Folds what the back end would fold in `loop`, so that a value that seems to
/// need another one does. It leaves floating-point arithmetic alone, which
/// folds to nothing but its own operands.
void foldBody(mlir::RewriterBase &rewriter, mlir::affine::AffineForOp loop);

/// The branches in `loop` after which control merges twice in a row, and the
/// back end loses the values that pass through both merges. That is one whose
/// sides have the same operations, or one with results that is the last in the
/// first side of a branch with two.
llvm::SmallVector<mlir::Operation *>
findNestedMerges(mlir::affine::AffineForOp loop);

/// Passes a value that a side yields through a select, if that makes two equal
/// sides differ, or if the value is from before such a last branch.
void separateMerges(mlir::RewriterBase &rewriter,
                    mlir::affine::AffineForOp loop);

/// Whether the body of `loop` uses the initial value of one of its `iter_args`,
/// which the back end then forgets to pass in.
bool usesInit(mlir::affine::AffineForOp loop);

/// Gives each such `iter_arg` a copy of its initial value.
void separateInits(mlir::RewriterBase &rewriter,
                   llvm::ArrayRef<mlir::affine::AffineForOp> band);

/// Restarts in the body those `iter_args` that the plan left to restart by
/// their initial values, and puts each on a cycle. The mapper crashes on one
/// that only delays a value.
void closeRecurrences(mlir::RewriterBase &rewriter,
                      llvm::ArrayRef<mlir::affine::AffineForOp> band);

/// Whether an operation in the body of `band` uses one of its counters.
bool usesCounter(llvm::ArrayRef<mlir::affine::AffineForOp> band);

/// The values in `loop` that are stored to a memref of rank 0, or yielded by a
/// branch, but carry no predicate: they come from invariants and from loads of
/// rank 0 alone.
llvm::SmallVector<mlir::OpOperand *>
findUnpredicatedUses(mlir::affine::AffineForOp loop);

/// A value that is computed between two branches skips the second, if that has
/// no results. These are the operations in `loop` whose result does so, but
/// needs nothing that went through the first. The back end aborts on one.
llvm::SmallVector<mlir::Operation *>
findLooseShortcuts(mlir::affine::AffineForOp loop);

/// Ties each of them to a counter.
void anchorShortcuts(mlir::RewriterBase &rewriter,
                     mlir::affine::AffineForOp loop);

/// Makes `use` wait for `other`, a value of its type, and for the counter of
/// `loop`, by a select that always takes the value that `use` has now.
void tieTo(mlir::RewriterBase &rewriter, mlir::OpOperand &use,
           mlir::Value other, mlir::affine::AffineForOp loop);

/// Ties each unpredicated use to a counter, and one more use if the body would
/// otherwise have no counter.
void tieToCounter(mlir::RewriterBase &rewriter,
                  llvm::ArrayRef<mlir::affine::AffineForOp> band);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_PREDICATION_H
