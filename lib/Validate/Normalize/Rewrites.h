// The rewrites that bring a copy of a function into the form that the proof
// reads. Each keeps what the function does. Where one is not exact, it may only
// take behaviours from the original, and only add some to the transformed code.
//
// The copies are never verified or run, so a value need not be a valid affine
// symbol. Each rewrite returns whether it changed anything.
#ifndef POLYPERFECT_LIB_VALIDATE_NORMALIZE_REWRITES_H
#define POLYPERFECT_LIB_VALIDATE_NORMALIZE_REWRITES_H

#include "Validate/Lift/Obstacle.h"

#include "Validate/Verdict/Verdict.h"
#include "mlir/IR/Builders.h"

namespace polyperfect::validate {

/// Replaces calls by the bodies of the functions that `module` defines.
bool inlineCalls(mlir::Operation *function, mlir::Operation *module, Side side,
                 const ValidationOptions &options);

/// Computes what has only constant operands, and drops `x + 0` and its like.
bool foldConstants(mlir::Operation *function, unsigned indexWidth);

/// Turns each `scf.while` that counts up by 1 into an `scf.for`.
bool countWhileLoops(mlir::Operation *function);

/// Turns parallel loops into sequential ones that are marked. A reduction whose
/// result depends on its order is turned only with `fixesOrder`.
bool serializeLoops(mlir::Operation *function, Side side, bool fixesOrder);

/// Turns each operation on vectors into a loop over the lanes, or else none.
/// With `dropsMasks`, a transfer past the end of its memref becomes undefined.
bool splitLanes(mlir::Operation *function, bool dropsMasks);

/// Turns a loop up to `n * m`, whose counter is only divided by `m`, into two.
/// An index must have 64 bits.
bool splitCoalescedLoops(mlir::Operation *function, Side side);

/// Turns copies of a group of operations that differ by steady offsets into a
/// loop.
bool rerollCopies(mlir::Operation *function, Side side);

/// Puts what follows an assertion under its condition.
bool branchOnAssertions(mlir::Operation *function);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_NORMALIZE_REWRITES_H
