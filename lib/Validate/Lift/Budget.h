// Keeps the time of a proof in step with its budget. isl counts a pivot as one
// operation whatever the size of its tableau, so large problems get fewer.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_BUDGET_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_BUDGET_H

#include "Validate/Lift/Obstacle.h"
#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::validate {

/// The copy of isl in libLLVM gives wrong results from `isl_val_get_d` for
/// numbers of more than 32 bits.
double toDouble(const isl::val &number);

class Budget {
public:
  /// 0 is no limit.
  explicit Budget(uint64_t maxOperations)
      : context(maxOperations), maxOperations(maxOperations) {}

  /// Lowers the quota to what can be afforded on problems as large as `set`.
  /// The operations so far count against the new quota.
  void scaleTo(const isl::set &set);

  poly::IslContext context;
  /// Set once an index multiplies or divides by a large constant. Only then is
  /// it worth looking at the numbers in a set.
  bool hasLargeFactors = false;
  /// What is being worked on, to be named if the budget is spent.
  mlir::Operation *subject = nullptr;
  Side subjectSide = Side::Before;

private:
  const uint64_t maxOperations;
  /// How many operations of the budget each one of isl counts for.
  double weight = 1;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_BUDGET_H
