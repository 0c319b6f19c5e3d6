#include "polyhedral/Affine/Interval.h"

#include <cmath>

using polyperfect::poly::Interval;

static bool isNone(Interval::End end) {
  return end <= -Interval::kNone || end >= Interval::kNone;
}

/// An end that is too far out becomes no limit, or else the farthest limit.
static Interval saturate(Interval::End least, Interval::End greatest) {
  constexpr Interval::End kNone = Interval::kNone;
  return {std::clamp(least, -kNone, kNone - 1),
          std::clamp(greatest, 1 - kNone, kNone)};
}

Interval Interval::ofWidth(unsigned width, bool isUnsigned) {
  if (width >= 120)
    return {isUnsigned ? 0 : -kNone, kNone};
  End count = End(1) << width;
  return isUnsigned ? Interval{0, count - 1}
                    : Interval{-count / 2, (count - 1) / 2};
}

Interval Interval::operator+(const Interval &other) const {
  return saturate(
      isNone(least) || isNone(other.least) ? -kNone : least + other.least,
      isNone(greatest) || isNone(other.greatest) ? kNone
                                                 : greatest + other.greatest);
}

Interval Interval::operator*(const Interval &other) const {
  auto times = [](End a, End b) {
    if ((a == int64_t(a) && b == int64_t(b)) ||
        std::abs(double(a) * double(b)) <= double(kNone))
      return a * b;
    return (a < 0) == (b < 0) ? kNone : -kNone;
  };
  auto [low, high] = std::minmax(
      {times(least, other.least), times(least, other.greatest),
       times(greatest, other.least), times(greatest, other.greatest)});
  return saturate(low, high);
}

Interval Interval::floorDiv(int64_t divisor) const {
  auto divide = [&](End end) {
    return isNone(end) ? end : end / divisor - (end % divisor < 0);
  };
  return {divide(least), divide(greatest)};
}
