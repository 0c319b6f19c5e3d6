// Guards as nested `if`s. In both arrangements each block appears at most once,
// in order, and runs exactly where its guard holds.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDTREE_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDTREE_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Each block under tests of its own.
std::vector<GuardNode> arrangeApart(const std::vector<Block> &blocks);

/// Neighbours share the tests that they have in common, and one whose test is
/// the complement of the one before goes into its `else`. `known` holds in the
/// hull, whose loops are `loops`.
std::vector<GuardNode> arrangeShared(const std::vector<Block> &blocks,
                                     const Condition &known, const Loops &loops,
                                     Prover &prover);

/// `body` under the tests of `guard`.
std::vector<GuardNode> underGuard(const Condition &guard,
                                  std::vector<GuardNode> body);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDTREE_H
