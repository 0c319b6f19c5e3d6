// What the last steps of the targets have in common.
#ifndef POLYPERFECT_LIB_TARGETS_FINISHING_H
#define POLYPERFECT_LIB_TARGETS_FINISHING_H

#include "Driver/Target.h"

#include "Analysis/Claims.h"
#include "Forms/BandModel.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// The request for the nest at `root`, as its attributes and those around it
/// have it now.
NestRequest resolveNest(mlir::Operation *root, const Resolver &resolver);

/// Runs `rewrite` on the nest at `root`, with a budget. It asks isl as it goes,
/// so an internal error or the time limit may cut it short. That throws an
/// `Obstacle`.
void finishWithinBudget(mlir::Operation *root, const NestRequest &request,
                        llvm::function_ref<void()> rewrite);

/// Converts the guards of `band` as its request says, adding no store.
void convertGuards(mlir::RewriterBase &rewriter, ModelledBand &band);

/// Takes each attribute that makes `claim` off the loops of the nest at `root`,
/// with a remark.
void withdrawClaims(mlir::Operation *root, Claim claim);

/// Whether `distinct-args` could matter to the nest at `root`: nothing speaks
/// against it, and the nest writes one argument and touches another.
bool mayGainFromPromise(mlir::Operation *root, const NestRequest &request);

/// Erases the nest at `root`, which has no effect, with a remark for each name
/// in it. Directives that address those loops would miss them in silence.
void removeNest(mlir::RewriterBase &rewriter, mlir::Operation *root,
                const NestRequest &request);

/// Whether `op` holds a loop that the user wants left alone.
bool holdsSkippedLoop(mlir::Operation *op);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_FINISHING_H
