#ifndef POLYPERFECT_POLYHEDRAL_COST_MACHINE_H
#define POLYPERFECT_POLYHEDRAL_COST_MACHINE_H

#include "polyhedral/Request.h"

#include <algorithm>
#include <cmath>

namespace polyperfect::poly {

/// The target of the cost model: it flattens a perfect nest, and starts one
/// iteration of it in each initiation interval. The figures are those of a
/// modulo scheduler for a 4x4 CGRA; docs/forms.md tells how they were fitted.
class Machine {
public:
  explicit Machine(const Request &request)
      : launchCycles(double(request.launchCycles)),
        operationsPerCycle(
            double(std::max<uint64_t>(request.operationsPerCycle, 1))) {}

  /// The operations that a value passes on its way through an `if`.
  static constexpr unsigned kBranchDelay = 2;
  /// A division that rounds down, or its remainder, corrects for the sign.
  static constexpr unsigned kDivisionOperations = 4;

  /// The initiation interval of a body of `operations`, those of all branches,
  /// whose longest cycle through registers has `recurrence` of them, the
  /// register included. It knows nothing of memory.
  unsigned ii(unsigned operations, unsigned recurrence = 0) const {
    auto resMII = unsigned(std::lround(1 + operations / operationsPerCycle));
    return std::max(resMII, recurrence + 1);
  }

  /// The same for a body whose branches have become gates and merges. That
  /// doubles its operations, and routing makes a cycle half as long again.
  unsigned iiOfLowered(unsigned operations, unsigned recurrence) const {
    return ii(operations / 2, 3 * recurrence / 2);
  }

  /// A CGRA mapper often finds no schedule for a body beyond these.
  static constexpr unsigned kMaxMappedII = 20, kMaxMappedBranches = 4;

  /// The cycles that a path of `operations` takes. Routing adds three tenths.
  static unsigned latency(unsigned operations) {
    return (13 * operations + 5) / 10;
  }

  double cycles(double trips, unsigned ii, double launches) const {
    return trips * ii + launches * launchCycles;
  }

private:
  double launchCycles, operationsPerCycle;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_MACHINE_H
