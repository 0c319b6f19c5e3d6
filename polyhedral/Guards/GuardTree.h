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
/// hull, whose loops are `loops`. Unless it `folds`, it writes no constraint
/// that the guards lack.
std::vector<GuardNode> arrangeShared(const std::vector<Block> &blocks,
                                     const Condition &known, const Loops &loops,
                                     Prover &prover, bool folds = true);

/// An `if` that runs `then` where `clause` holds, and `otherwise` elsewhere.
GuardNode makeIf(const Clause &clause, std::vector<GuardNode> then,
                 std::vector<GuardNode> otherwise);

/// The same, but an `if` that holds nothing but an `if` is one `if`.
GuardNode makeJoinedIf(const Clause &clause, std::vector<GuardNode> then,
                       std::vector<GuardNode> otherwise);

/// The blocks in `body`, in ascending order.
std::vector<unsigned> listBlocks(const std::vector<GuardNode> &body);

/// For each of `numBlocks` blocks, the tests that lead to it in `body`.
std::vector<Condition> findPaths(const std::vector<GuardNode> &body,
                                 size_t numBlocks);

/// `body` under the tests of `guard`.
std::vector<GuardNode> underGuard(const Condition &guard,
                                  std::vector<GuardNode> body);

/// The constraints of `guard` as it is emitted: opposite inequalities are one
/// equality, and a block that never runs is left out with its guard.
unsigned countEmitted(const Condition &guard);

/// Calls `visit` with each block in `body`, and with `path` and the tests that
/// lead to the block.
void forEachBlock(
    const std::vector<GuardNode> &body, const Condition &path,
    const std::function<void(unsigned, const Condition &)> &visit);

/// Gives the `if` at `position` another test: one clause, a conjunction, or one
/// that is plainly true or false.
void replaceTest(std::vector<GuardNode> &body, size_t position,
                 const Condition &test);

/// Deletes constraints until none can go without a change in what runs where
/// `known` holds.
void pruneTests(std::vector<GuardNode> &body, const Condition &known,
                Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDTREE_H
