// The initiation interval: the largest of ResMII and RecMII.
#ifndef POLYPERFECT_POLYHEDRAL_COST_PACE_H
#define POLYPERFECT_POLYHEDRAL_COST_PACE_H

#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Cost/MemoryRecurrences.h"

namespace polyperfect::poly {

/// The cycles from one iteration to the next. A vector makes it a fraction.
struct Pace {
  double cycles = 0;
  Bottleneck bottleneck = {};

  void raise(const Pace &other) {
    if (other.cycles > cycles)
      *this = other;
  }
};

/// ResMII of the array whose ports are the busiest; 0 if there is no limit.
Pace findPaceOfPorts(const Pipeline &pipeline, const BodyTiming &timing,
                     const Scop &scop, const Machine &machine);

/// The pace of `pipeline` on a target that is no CGRA, without cache misses.
/// Its rows have `rowLength` iterations where the parameters have `values`.
/// If that is null, the pace can be kept for all values.
Pace findPace(const Pipeline &pipeline, const BodyTiming &timing,
              const Machine &machine, double rowLength,
              const std::vector<int64_t> *values, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_PACE_H
