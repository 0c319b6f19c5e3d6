// Constant limits of integer values.
#ifndef POLYPERFECT_LIB_ANALYSIS_RANGES_H
#define POLYPERFECT_LIB_ANALYSIS_RANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace polyperfect {

/// The integers from `least` to `greatest`. An end at the limit of `int64_t`
/// stands for no limit.
struct Interval {
  int64_t least = INT64_MIN, greatest = INT64_MAX;

  /// What an integer of `width` bits can hold.
  static Interval ofWidth(unsigned width, bool isUnsigned);

  bool contains(const Interval &other) const {
    return least <= other.least && other.greatest <= greatest;
  }
  Interval operator+(const Interval &other) const;
  Interval operator*(int64_t factor) const;
  /// `divisor` must be positive.
  Interval floorDiv(int64_t divisor) const;
};

/// What MLIR's range inference finds for the integer `value`, from the last few
/// operations that compute it.
mlir::ConstantIntRanges inferRanges(mlir::Value value, unsigned indexWidth);
Interval inferRange(mlir::Value value, bool isUnsigned, unsigned indexWidth);

/// The same for a `value` of 64 bits, if all that those operations start from
/// is `size`. It is a guess, and no limit.
Interval guessRange(mlir::Value value, int64_t size);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_RANGES_H
