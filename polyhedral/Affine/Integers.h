// Exact arithmetic on 64 bits.
#ifndef POLYPERFECT_POLYHEDRAL_AFFINE_INTEGERS_H
#define POLYPERFECT_POLYHEDRAL_AFFINE_INTEGERS_H

#include <cstdint>
#include <stdexcept>

namespace polyperfect::poly {

/// Thrown where a result does not fit in 64 bits. Nothing is ever wrapped.
struct Overflow : std::runtime_error {
  Overflow() : std::runtime_error("a constant does not fit in 64 bits") {}
};

/// `a + b * c`. The least int64 counts as an overflow, so that negation, `abs`
/// and `gcd` are safe on every result.
inline int64_t addProduct(int64_t a, int64_t b, int64_t c) {
  int64_t result = 0;
  if (__builtin_mul_overflow(b, c, &result) ||
      __builtin_add_overflow(a, result, &result) || result == INT64_MIN)
    throw Overflow();
  return result;
}

/// `b` must be positive.
inline int64_t floorOf(int64_t a, int64_t b) { return a / b - (a % b < 0); }
inline int64_t modOf(int64_t a, int64_t b) {
  return a % b + (a % b < 0 ? b : 0);
}

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_AFFINE_INTEGERS_H
