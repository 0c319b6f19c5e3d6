#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEMODEL_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEMODEL_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Isl/IslContext.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// isl takes quadratic time for a sequence of statements.
inline constexpr unsigned kMaxTreeStatements = 500;

/// A schedule tree as a nest.
///
/// Each band member is a loop that counts the member's values, with bounds wide
/// enough for all statements below it. A member that the outer ones determine
/// is no loop, and instances that the tree leaves unordered get further loops.
/// Loop 0 has one iteration and holds the whole tree. The source of a loop is
/// the first leaf inside it.
struct TreeModel {
  /// The instances of one statement that reach one leaf.
  struct Leaf {
    /// `{ Statement[i] -> [counters] }`, one to one.
    isl::map counters;
    /// Its inverse: `i`, in terms of the counters.
    std::vector<Expr> arguments;
  };

  /// The tree's parameters, in the order of their numbers, and what its
  /// outermost context nodes say of them.
  isl::set context;
  /// The tree's, and those that the bounds need. All are inputs of `scop`.
  Parameters parameters;
  Scop scop;
  /// One for each action of `scop`.
  std::vector<Leaf> leaves;
};

/// Throws `BadTree`, `Refusal`, `Overflow` or `isl::exception`.
TreeModel modelTree(const IslContext &isl, const isl::schedule &tree,
                    uint64_t maxOperations);

/// The bounds that single constraints of `condition` put on loop `level`, in
/// terms of the loops around it.
Loop boundsIn(const Condition &condition, unsigned level);

/// In all pieces of `set` together.
uint64_t countConstraints(const isl::set &set);

/// The maps of `maps`, in the order of the names of their domains.
std::vector<isl::map> sortedMaps(const isl::union_map &maps);

/// Such as `S[i0, i1]`, for `{ Statement[i] -> ... }`.
std::string nameOfDomain(const isl::map &map);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEMODEL_H
