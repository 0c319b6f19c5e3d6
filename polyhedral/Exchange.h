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

  /// `{ : what holds of the parameters }`
  std::string context;
  /// `{ : those of them for which it is legal }`, if that was wanted and the
  /// budget sufficed.
  std::optional<std::string> legalSizes;
  bool isNeverLegal = false;
  /// Likewise, the dependences that it breaks.
  struct Broken {
    Dependence::Kind kind;
    unsigned source, sink;
    std::optional<unsigned> storage;
    /// `{ Source[i] -> Sink[j] }`
    std::string pairs;
  };
  std::vector<Broken> broken;
};

/// Judges `given.schedule` by dependences that are computed here. The other
/// members, where they are not empty, only show whether it is meant for `scop`.
ScheduleVerdict judgeSchedule(const Scop &scop, const ScopText &given,
                              uint64_t maxOperations, bool wantsLegalSizes);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_EXCHANGE_H
