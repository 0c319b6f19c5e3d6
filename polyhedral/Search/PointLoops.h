// The order of the loops within a tile.
#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_POINTLOOPS_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_POINTLOOPS_H

#include "polyhedral/Search/Candidates.h"

namespace polyperfect::poly {

/// `body` inside a loop over each of `rows`, or else its one loop.
Candidate nest(const std::vector<Row> &rows, Candidates body);

/// `rows`, with the one at `position` last.
std::vector<Row> moveInnermost(std::vector<Row> rows, size_t position);

/// The member of `points`, an innermost band of a schedule of `scop`, that is
/// the cheapest as its last loop. Tiles are for caches, so a CGRA's are priced
/// for a processor.
int chooseInnermost(const isl::schedule_node_band &points, const IslScop &scop,
                    const Node &root, const Request &request);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_POINTLOOPS_H
