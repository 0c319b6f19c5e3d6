#ifndef POLYPERFECT_POLYHEDRAL_MODEL_ALIASING_H
#define POLYPERFECT_POLYHEDRAL_MODEL_ALIASING_H

#include <cstdint>

namespace polyperfect::poly {

/// Where a buffer comes from, which is all that decides what it may overlap.
enum class Origin : uint8_t {
  /// It may be any buffer: the result of a call, say.
  Unknown,
  /// An argument that may overlap other arguments and globals.
  Argument,
  /// An argument that overlaps no other argument.
  DistinctArgument,
  Global,
  /// An allocation, or an argument that is marked `llvm.noalias`.
  Exclusive,
  /// No memory, but the fact that the program goes on. What may not return
  /// writes it and what may trap reads it, which keeps them in order.
  Progress,
};

/// Whether two different buffers may overlap.
inline bool mayOverlap(Origin a, Origin b) {
  if (a == Origin::Progress || b == Origin::Progress)
    return false;
  if (a == Origin::Unknown || b == Origin::Unknown)
    return true;
  if (a == Origin::Exclusive || b == Origin::Exclusive)
    return false;
  return a != b || a == Origin::Argument;
}

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_ALIASING_H
