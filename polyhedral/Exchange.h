// Scops go out as text, and schedules come back.
#ifndef POLYPERFECT_POLYHEDRAL_EXCHANGE_H
#define POLYPERFECT_POLYHEDRAL_EXCHANGE_H

#include "polyhedral/Schedule/Legality.h"

namespace polyperfect::poly {

/// A scop in isl's syntax; IslScop.h gives the spaces.
struct ScopText {
  std::string context, domain, schedule, reads, writes, dependences;
};

/// Throws `Refusal` past a limit or the budget.
ScopText printScop(const Scop &scop, uint64_t maxOperations);

/// What is known of a schedule that a user gave.
struct ScheduleVerdict {
  /// The first member of the text that is not that of the scop.
  std::optional<std::string> staleMember;
  /// Why the schedule cannot be judged.
  std::optional<std::string> fault;
  /// It is the text that `printScop` gives.
  bool isOriginal = false;
  std::optional<Violation> violation;
  /// `{ : the parameters for which it is legal }`, if there is a violation and
  /// the budget sufficed. Empty if there are none.
  std::optional<std::string> legalSizes;
};

/// Judges `given.schedule` by dependences that are computed here. The other
/// members, where they are not empty, only show whether it is meant for `scop`.
ScheduleVerdict judgeSchedule(const Scop &scop, const ScopText &given,
                              uint64_t maxOperations, bool wantsLegalSizes);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_EXCHANGE_H
