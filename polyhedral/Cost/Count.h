// Exact counts of iterations, at given values of the parameters.
#ifndef POLYPERFECT_POLYHEDRAL_COST_COUNT_H
#define POLYPERFECT_POLYHEDRAL_COST_COUNT_H

#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// One run of a loop.
struct Trips {
  int64_t first, count;
};

/// The iterations of `loop` that also meet the bounds of `within`, given the
/// `counters` around it. It must have a bound on each side. Throws `Overflow`.
Trips evaluateTrips(const Loop &loop, const std::vector<int64_t> &counters,
                    const std::vector<int64_t> &values,
                    const Loop &within = {});

struct Counts {
  /// Of innermost loops; and those of them in which no statement runs.
  int64_t iterations = 0, idle = 0;
  /// The runs of inner loops that have no iteration.
  int64_t emptyRuns = 0;
};

/// Counts the iterations of `perfect` in which `context` holds, given the
/// `values` of all parameters. There are no counts if they do not fit in 64
/// bits, or if they take more than about `maxEvaluations` of an expression.
std::optional<Counts> countExactly(const PerfectNest &perfect,
                                   const Condition &context,
                                   const std::vector<int64_t> &values,
                                   int64_t maxEvaluations);

/// The same for a tree that has nothing but loops, and no parameter.
std::optional<Counts> countExactly(const Node &root, int64_t maxEvaluations);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_COUNT_H
