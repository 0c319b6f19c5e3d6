#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_READSCHEDULE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_READSCHEDULE_H

#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// Reads a user's schedule for `scop`: a tree in isl's YAML form, or a union
/// map `{ Statement[i] -> [time] }`, whose shorter times end in zeros.
///
/// The result has exactly the instances of `scop`, and one time for each. It
/// need not be legal. Throws `BadTree`, `Refusal` or `Overflow`. `isl` is the
/// context of `scop`; its quota is renewed.
isl::schedule readSchedule(IslContext &isl, const std::string &text,
                           const IslScop &scop);

/// The tree of `times`, a union map whose domain is the instances. Throws
/// likewise.
isl::schedule readTimes(const IslContext &isl, const isl::union_map &times);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_READSCHEDULE_H
