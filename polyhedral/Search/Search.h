// `schedule=pipeline`: the search for the schedule of the fewest cycles.
//
// The strongly connected components of the dependence graph start as separate
// nests, and neighbours are joined where that is cheaper. Each nest is built
// from the outside in. At each level its statements either share one more loop,
// or part into siblings. Every choice keeps all dependences, so no sum is
// reassociated.
#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_SEARCH_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_SEARCH_H

#include "polyhedral/Request.h"
#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// A nest with more statements keeps its order.
inline constexpr size_t kMaxSearchedStatements = 64;

struct SearchResult {
  /// Nothing to keep the input's order.
  std::optional<isl::schedule> schedule = std::nullopt;
  /// Whether a spent budget ended the search.
  bool isCutShort = false;
};

/// The cheapest schedule that the search finds for `scop`, if one beats the
/// input's order. `root` is the tree of `scop`, without conditions,
/// and `isl` is its context, whose quota is renewed for each candidate.
///
/// The number of candidates follows from `request.maxOperations`, so the result
/// depends on nothing but the arguments.
SearchResult searchSchedule(IslContext &isl, IslScop &scop, const Node &root,
                            const Request &request);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_SEARCH_H
