// Iterations of a pipeline overlap, so a dependence through memory holds only
// if its source is done before the iteration of its sink starts. A scheduler
// that knows this lengthens the interval; one that does not computes wrong
// numbers, unless idle iterations keep the two apart.
#ifndef POLYPERFECT_POLYHEDRAL_COST_MEMORYRECURRENCES_H
#define POLYPERFECT_POLYHEDRAL_COST_MEMORYRECURRENCES_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Cost/BodyTiming.h"

namespace polyperfect::poly {

struct MemoryRecurrence {
  /// Positions in `BodyTiming::accesses`.
  unsigned source, sink;
  /// The fewest iterations of the flattened nest from one to the other.
  unsigned distance;
  /// The cycles that must pass between the starts of those iterations.
  unsigned cycles;
  /// Whether both are in one row: one run of the innermost loop.
  bool isWithinRow;
  /// Whether a register can take its place; see `RecurrenceQuery::forwards`.
  bool isForwarded = false;

  unsigned leastInterval() const { return (cycles + distance - 1) / distance; }
};

struct RecurrenceQuery {
  /// Finds the dependences that this interval is too short for.
  unsigned interval;
  /// The values of all parameters. If null, the answer holds for any values,
  /// and also covers different buffers that may overlap.
  const std::vector<int64_t> *values = nullptr;
  /// Leaves out those that are less tight than one that was found before.
  bool wantsWorstOnly = false;
  /// Marks each store and load where the load, in the next iteration of the
  /// row, names the cell of the store.
  bool forwards = false;
  /// Operations to add to each path that ends at a store.
  unsigned storeSlack = 0;
};

/// The dependences between iterations of `pipeline` that are shorter than the
/// pipeline. Where isl cannot tell, there is one at distance 1.
std::vector<MemoryRecurrence>
findMemoryRecurrences(const Pipeline &pipeline, const BodyTiming &timing,
                      const RecurrenceQuery &query, Dependences &dependences);

/// Idle iterations that make recurrences long enough.
struct Padding {
  /// Each iteration becomes this many.
  unsigned factor = 1;
  /// Before that, each row gets this many more.
  unsigned perRow = 0;

  bool isNeeded() const { return factor > 1 || perRow > 0; }
};

/// The padding with the fewest iterations for rows of `rowLength`.
Padding choosePadding(const std::vector<MemoryRecurrence> &recurrences,
                      unsigned interval, double rowLength);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_MEMORYRECURRENCES_H
