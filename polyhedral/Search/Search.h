// `schedule=pipeline`: the search for the schedule of the fewest cycles.
//
// The strongly connected components of the dependence graph start as separate
// nests, and neighbours are joined where that is cheaper. Each nest is built
// from the outside in. At each level its statements either share one more loop,
// or part into siblings. A loop runs through one counter of each, perhaps
// shifted, or through a wavefront. For a target with caches, a nest may then be
// tiled. Every choice keeps all dependences, so no sum is reassociated.
#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_SEARCH_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_SEARCH_H

#include "polyhedral/Search/Candidates.h"

namespace polyperfect::poly {

/// A nest with more statements keeps its order.
inline constexpr size_t kMaxSearchedStatements = 64;

struct SearchResult {
  /// Empty to keep the input's order.
  Candidates orders = {};
  bool isTiled = false;
  /// Whether a spent budget ended the search.
  bool isCutShort = false;
};

/// The cheapest schedule that the search finds, if one beats the input's order.
/// `root` is the tree of the scop of `dependences`, without conditions. `isl`
/// is the context of `pricer`, whose quota is renewed for each candidate.
///
/// The number of candidates follows from `request.maxOperations`, so the result
/// depends on nothing but the arguments.
SearchResult searchSchedule(IslContext &isl, const Node &root,
                            const Request &request, CandidatePricer &pricer,
                            Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_SEARCH_H
