// Cache misses, by footprints. If all that one iteration of a loop touches fits
// in a cache, a run of that loop misses each of its lines once. Outer counters
// are taken in the middle of their ranges, and each row starts a new line.
#ifndef POLYPERFECT_POLYHEDRAL_COST_CACHEMISSES_H
#define POLYPERFECT_POLYHEDRAL_COST_CACHEMISSES_H

#include "polyhedral/Cost/BodyTiming.h"

namespace polyperfect::poly {

/// The cells by which `subscripts` of `storage` move in one iteration of the
/// last of `loops`; nothing if they leave their row.
std::optional<int64_t> findStride(const std::vector<Expr> &subscripts,
                                  const Storage &storage, const Loops &loops);

/// For each of `pipelines`, which are in the order of the text and have these
/// `timings`, the cycles that misses add to a trip.
std::vector<double> findMissCycles(const std::vector<Pipeline> &pipelines,
                                   const std::vector<BodyTiming> &timings,
                                   const Scop &scop, const Machine &machine,
                                   const std::vector<int64_t> &values);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_CACHEMISSES_H
