#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_TREEMODEL_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_TREEMODEL_H

#include "polyhedral/Schedule/TreeReader.h"

namespace polyperfect::poly {

/// A perfect tree is exact for all integers. The C that is printed for it
/// computes in `long`, and serves parameters of this many bits at most.
inline constexpr unsigned kParameterWidth = 32;

/// A schedule tree as a scop. Loop 0 has one iteration and holds the whole
/// tree.
struct TreeModel {
  /// The tree's parameters, in the order of their numbers, and what its
  /// outermost context nodes say of them.
  isl::set context;
  /// The tree's, and those that the bounds need. All are inputs of `scop`.
  Parameters parameters;
  Scop scop;
  /// One for each statement of `scop`.
  std::vector<TreeLeaf> leaves;
};

/// `{ : what the context nodes above all others say }`, with all parameters.
isl::set findContext(const isl::schedule &tree);

/// Throws `BadTree`, `Refusal`, `Overflow` or `isl::exception`.
TreeModel modelTree(const IslContext &isl, const isl::schedule &tree,
                    uint64_t maxOperations);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_TREEMODEL_H
