// isl's schedule trees in closed form; the reverse of ScheduleTree.h.
#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEREADER_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEREADER_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// isl takes quadratic time for a sequence of statements.
inline constexpr unsigned kMaxTreeStatements = 500;

/// The instances of one statement that reach one leaf.
struct TreeLeaf {
  /// `{ Statement[i] -> [counters] }`, one to one.
  isl::map counters;
  /// Its inverse: `i`, in terms of the counters.
  std::vector<Expr> arguments;
  /// The names of the mark nodes above it, outermost first.
  std::vector<std::string> marks;
};

/// Each band member is a loop that counts the member's values, with bounds wide
/// enough for all statements below it. A member that the outer ones determine
/// is no loop, and instances that the tree leaves unordered get further loops.
struct TreeLoops {
  /// The id of a statement is its position in `leaves`, and the source of
  /// a loop is that of the first leaf inside it.
  std::vector<Node> nodes;
  std::vector<TreeLeaf> leaves;
};

/// Throws `Refusal` or `BadTree` unless `readLoops` can take the nodes and the
/// size of `tree`.
void checkTree(const isl::schedule &tree);

/// Reads `tree` as the body of the loops `outer`. `counters` is
/// `{ Statement[i] -> [iteration of outer] }` for the instances to read. The
/// parameters of `context` are the inputs of `prover`, in order. Throws
/// `BadTree`, `Refusal`, `Overflow` or `isl::exception`.
TreeLoops readLoops(const IslContext &isl, const isl::schedule &tree,
                    const isl::set &context, const Loops &outer,
                    const isl::union_map &counters, Prover &prover);

/// In all pieces of `set` together.
uint64_t countConstraints(const isl::set &set);

/// The maps of `maps`, in the order of the names of their domains.
std::vector<isl::map> sortedMaps(const isl::union_map &maps);

/// Such as `S[i0, i1]`, for `{ Statement[i] -> ... }`.
std::string nameOfDomain(const isl::map &map);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEREADER_H
