#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_TILE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_TILE_H

#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// Tiles each permutable band of two or more members in `schedule`, a legal
/// one for `scop`. Returns nothing if there is none.
///
/// Bands that are directly nested count as one, which is cut wherever a member
/// would run a dependence backwards. What the tree claims is not trusted.
/// `sizes` go to the members of each band, outermost first, and the last one
/// serves for any further member.
std::optional<isl::schedule> tileBands(IslScop &scop,
                                       const isl::schedule &schedule,
                                       const std::vector<int64_t> &sizes);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_TILE_H
