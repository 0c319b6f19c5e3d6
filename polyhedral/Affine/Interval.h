#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_INTERVAL_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_INTERVAL_H

#include <algorithm>
#include <cstdint>

namespace polyperfect::poly {

/// The integers from `least` to `greatest`. The ends have more bits than any
/// index, so an interval can show that a value does not fit in one.
struct Interval {
  using End = __int128_t;

  /// An end of this magnitude stands for no limit.
  static constexpr End kNone = End(1) << 120;

  End least = -kNone, greatest = kNone;

  /// What an integer of `width` bits can hold.
  static Interval ofWidth(unsigned width, bool isUnsigned = false);

  bool isBounded() const { return -kNone < least && greatest < kNone; }
  bool contains(const Interval &other) const {
    return least <= other.least && other.greatest <= greatest;
  }
  bool operator==(const Interval &other) const {
    return least == other.least && greatest == other.greatest;
  }

  Interval operator&(const Interval &other) const {
    return {std::max(least, other.least), std::min(greatest, other.greatest)};
  }
  /// The least interval that holds both.
  Interval operator|(const Interval &other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }

  /// These hold the result for all members of the operands.
  /// @{
  Interval operator+(const Interval &other) const;
  Interval operator*(const Interval &other) const;
  Interval operator*(int64_t factor) const {
    return *this * Interval{factor, factor};
  }
  /// `divisor` must be positive.
  Interval floorDiv(int64_t divisor) const;
  Interval max(const Interval &other) const {
    return {std::max(least, other.least), std::max(greatest, other.greatest)};
  }
  Interval min(const Interval &other) const {
    return {std::min(least, other.least), std::min(greatest, other.greatest)};
  }
  /// @}
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_INTERVAL_H
