#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULER_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULER_H

#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// The order that isl's scheduler finds for `scop`, with bands as deep as it
/// can make them. With `distributes`, only statements on a cycle of dependences
/// share a band. Throws `Refusal` if it finds none.
isl::schedule computeSchedule(IslScop &scop, bool distributes);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULER_H
