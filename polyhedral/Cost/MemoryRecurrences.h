// Iterations of a pipeline overlap, so a dependence through memory holds only
// if its source is done before the iteration of its sink starts. A scheduler
// that knows this lengthens the interval; one that does not computes wrong
// numbers, unless idle iterations keep the two apart.
#ifndef POLYPERFECT_POLYHEDRAL_COST_MEMORYRECURRENCES_H
#define POLYPERFECT_POLYHEDRAL_COST_MEMORYRECURRENCES_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Cost/BodyTiming.h"

#include <functional>

namespace polyperfect::poly {

/// The most iterations over which registers hand a stored value on to a load.
inline constexpr unsigned kMaxForwardedDistance = 4;

/// Whether a load with the subscripts `loaded` names the cell that a store with
/// `stored` named `distance` iterations of the last of `loops` before, and a
/// chain of registers can be that long.
bool isShifted(const std::vector<Expr> &stored, std::vector<Expr> loaded,
               const Loops &loops, unsigned distance);

struct MemoryRecurrence {
  /// Positions in the list of accesses.
  unsigned source, sink;
  /// The fewest iterations of the flattened nest from one to the other.
  unsigned distance;
  /// The cycles that must pass between the starts of those iterations.
  unsigned cycles;
  /// Whether both are in one row: one run of the innermost loop.
  bool isWithinRow;
  /// Whether registers can take its place; see `RecurrenceQuery::forwards`.
  bool isForwarded = false;

  unsigned leastII() const { return (cycles + distance - 1) / distance; }
};

struct RecurrenceQuery {
  /// The cycles that must pass from the start of an iteration with the source
  /// to that of one with the sink.
  std::function<unsigned(unsigned source, unsigned sink)> cyclesNeeded;
  /// Finds the dependences that this interval is too short for. At 1, cycles
  /// are iterations.
  unsigned ii = 1;
  /// The values of all parameters. If null, the answer holds for any values,
  /// and also covers different buffers that may overlap.
  const std::vector<int64_t> *values = nullptr;
  /// Leaves out those that are less tight than one that was found before.
  bool wantsWorstOnly = false;
  /// Marks each store and load where the load, a few iterations further along
  /// the row, names the cell of the store, or names one cell in the whole row.
  bool forwards = false;
};

/// The dependences between iterations of `pipeline` that are shorter than the
/// pipeline. Where isl cannot tell, there is one at distance 1.
std::vector<MemoryRecurrence>
findMemoryRecurrences(const Pipeline &pipeline,
                      const std::vector<BodyAccess> &accesses,
                      const RecurrenceQuery &query, Dependences &dependences);

/// For all values of the parameters, `sink` touches a cell of `source` no
/// sooner than this many iterations of `pipeline` later. Nothing if it never
/// does.
std::optional<unsigned> findLeastDistance(const Pipeline &pipeline,
                                          const BodyAccess &source,
                                          const BodyAccess &sink,
                                          Dependences &dependences);

/// Idle iterations that make recurrences long enough.
struct Padding {
  /// Each iteration becomes this many.
  unsigned factor = 1;
  /// Before that, each row gets this many more.
  unsigned perRow = 0;

  bool isNeeded() const { return factor > 1 || perRow > 0; }
  /// Whether it is enough for `recurrence`, at an interval of 1.
  bool covers(const MemoryRecurrence &recurrence) const {
    return (recurrence.distance + (recurrence.isWithinRow ? 0 : perRow)) *
               factor >=
           recurrence.cycles;
  }
  /// What becomes of `iterations` in so many `rows`.
  double countIterations(double iterations, double rows = 1) const {
    return (iterations + rows * perRow) * factor;
  }
};

/// The padding with the fewest iterations for rows of `rowLength` that covers
/// all `recurrences`.
Padding choosePadding(const std::vector<MemoryRecurrence> &recurrences,
                      double rowLength);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_MEMORYRECURRENCES_H
