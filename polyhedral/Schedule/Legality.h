#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_LEGALITY_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_LEGALITY_H

#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// A dependence that a schedule does not keep, with one pair of its instances.
struct Violation {
  Dependence::Kind kind;
  unsigned source, sink;
  std::optional<unsigned> storage;
  /// Such as `S1[0, 2]`. The input runs the source first.
  std::string sourceInstance, sinkInstance;
  /// The values of the parameters, as in `Sample`.
  std::vector<std::string> parameters;
  enum class Fault : uint8_t {
    /// The sink runs first.
    Reversed,
    /// Both have the same time.
    Tied,
    /// They part at a set node, whose children may run in any order.
    Unordered,
  };
  Fault fault;

  /// One sentence, which speaks of statements and parameters by their numbers.
  std::string explain() const;
};

/// The first dependence whose source `schedule` does not run strictly before
/// its sink, for some parameters in the context. `schedule` must give each
/// instance of `scop` one time.
std::optional<Violation> findViolation(IslScop &scop,
                                       const isl::schedule &schedule);

/// Each dependence that `schedule` breaks, with just the pairs that it does not
/// keep in order.
std::vector<Dependence> findBroken(IslScop &scop,
                                   const isl::schedule &schedule);

/// `{ : the parameters, of those in the context, at which none is broken }`
isl::set findLegalSizes(const IslScop &scop,
                        const std::vector<Dependence> &broken);

/// "flow", "anti" or "output".
const char *getName(Dependence::Kind kind);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_LEGALITY_H
