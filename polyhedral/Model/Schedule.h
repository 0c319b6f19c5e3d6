// A schedule tree in closed form.
//
// A `Node` that is a loop is a band node of one member, its children are a
// sequence node, and a statement is a filter over a leaf. Each stage takes a
// schedule and gives one for the same instances. The last stages work on trees
// of a known shape: a `Band` has no fork, and a `PerfectNest` is one band over
// one sequence. Schedule/ScheduleTree.h turns each of the three into isl's
// tree.
#ifndef POLYPERFECT_POLYHEDRAL_MODEL_SCHEDULE_H
#define POLYPERFECT_POLYHEDRAL_MODEL_SCHEDULE_H

#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// A scalar that becomes an array, with one dimension for each loop of the nest
/// in its scope. The subscript is `floor((counter - origin) / step)`, where
/// `counter` is the input's.
struct Expansion {
  struct Dimension {
    Expr origin;
    int64_t step;
    /// Never negative.
    Expr size;
  };
  unsigned storage;
  std::vector<Dimension> dimensions;

  /// Where `statement` is along dimension `k`.
  Expr subscriptOf(const Statement &statement, size_t numEnclosing,
                   size_t k) const {
    return (statement.counters[numEnclosing + k] -
            dimensions[k].origin.substitute(statement.counters))
        .floorDiv(dimensions[k].step);
  }
};

struct Schedule {
  /// Loops that run one after the other.
  std::vector<Node> trees;
  /// The scalars of which this order needs several values at once.
  std::vector<Expansion> expansions;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_SCHEDULE_H
