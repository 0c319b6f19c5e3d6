#ifndef POLYPERFECT_POLYHEDRAL_BUDGET_H
#define POLYPERFECT_POLYHEDRAL_BUDGET_H

#include "polyhedral/Isl/Deadline.h"

namespace polyperfect::poly {

/// The isl operations and the time that all work on one nest may take.
///
/// Each `IslContext` that this thread makes during its life reserves its quota
/// here, and gives back what it did not use. None gets more than half of what
/// is left, so a search cannot starve the stages or the attempts after it.
///
/// A budget inside another is independent of it. So what is only reported gets
/// its own, and changes no plan.
class Budget {
public:
  explicit Budget(uint64_t maxOperations);
  ~Budget();
  Budget(const Budget &) = delete;
  Budget &operator=(const Budget &) = delete;

  /// The innermost of this thread; null if there is none.
  static Budget *getCurrent();

  uint64_t getLeft() const { return left; }
  const Deadline &getDeadline() const { return deadline; }

  /// Returns a quota of at most `wanted` unless that is 0.
  uint64_t reserve(uint64_t wanted);
  void refund(uint64_t operations) { left += operations; }
  /// `operations` must be left.
  void spend(uint64_t operations) { left -= operations; }

private:
  uint64_t left;
  Deadline deadline;
  Budget *outer;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_BUDGET_H
