#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_DIRECTDEPENDENCES_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_DIRECTDEPENDENCES_H

#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// `{ Source[i] -> Sink[j] }`: `dependences`, less pairs that follow from two
/// others. A schedule keeps the result exactly if it keeps all of them.
///
/// A stencil's write conflicts with the reads of all later time steps, but only
/// those of the next one are direct. Short distances are what isl's scheduler
/// minimizes, and it solves for them much faster.
isl::union_map keepDirect(const IslContext &isl,
                          const std::vector<Dependence> &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_DIRECTDEPENDENCES_H
