// The form that a CGRA compiler needs; the manual lists its eleven points.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_CONTRACT_H
#define POLYPERFECT_LIB_TARGETS_CGRA_CONTRACT_H

#include "Targets/Cgra/AccessOrder.h"

namespace polyperfect {

/// Whether the body of `band` has no regions but branches, uses no stream, and
/// its threads need not meet in it. Points 8, 9 and 11 apply to such a nest
/// alone.
bool isOnePipeline(llvm::ArrayRef<mlir::affine::AffineForOp> band);

/// Warns of each place where the nest of `band` breaks the contract, and of
/// each of `unordered`. With `strict` most of these are errors; returns whether
/// there is none of that kind.
bool checkCgraContract(ModelledBand &band,
                       llvm::ArrayRef<UnorderedPair> unordered);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_CONTRACT_H
