#ifndef POLYPERFECT_POLYHEDRAL_STAGES_REORDER_H
#define POLYPERFECT_POLYHEDRAL_STAGES_REORDER_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Schedule.h"

namespace polyperfect::poly {

/// A scop with its statements in another order.
struct Reordering {
  /// Has the bodies and the storages of the input, by the same numbers. Scopes
  /// count the loops of `schedule`, and an expanded scalar is a plain buffer.
  /// Its `root` is unused, and no further scalar can be expanded.
  Scop scop;
  Schedule schedule;
};

/// Prepares `trees` for the stages that follow. They are loops that run each
/// instance of `scop` once, without conditions, and whose statements give the
/// input's counters as expressions of the new loops.
///
/// The order must keep every dependence, where an expandable scalar counts as
/// having a cell for each iteration of its scope. It gets those cells unless
/// the new order, too, finishes with one value before it starts the next.
/// Loops without `sources` are given some. Throws `Refusal`.
Reordering reorder(const Scop &scop, std::vector<Node> trees, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_REORDER_H
