#ifndef POLYPERFECT_POLYHEDRAL_STAGES_UNROLL_H
#define POLYPERFECT_POLYHEDRAL_STAGES_UNROLL_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// Puts `values` for the outer counters in the bounds and domains under `node`,
/// which is inside `level` loops and runs where `known` holds. What then never
/// runs is dropped. Returns whether a statement is left.
bool specialize(Node &node, const std::vector<Expr> &values, unsigned level,
                const Condition &known, Prover &prover);

/// The first value of `loop` and the number of its iterations, if constant.
std::optional<std::pair<int64_t, int64_t>> findConstantRange(const Loop &loop);

/// Whether `loop` has constant bounds, and at most `most` iterations.
bool hasFewIterations(const Loop &loop, int64_t most);

/// Gives each iteration of the outermost loop of `root` that has several a tree
/// of its own, if they are few and their number is constant. The loops around
/// it must run once, and hold nothing else. `loops` enclose `root`.
///
/// Each tree keeps the loop, with that one iteration. Bounds and domains inside
/// it get the counter's value, and what then never runs is dropped. The order
/// is kept, so this is always legal. Returns no tree if it does not apply.
std::vector<Node> unrollOutermost(const Node &root, const Loops &loops,
                                  int64_t maxIterations, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_UNROLL_H
