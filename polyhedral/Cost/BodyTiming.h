#ifndef POLYPERFECT_POLYHEDRAL_COST_BODYTIMING_H
#define POLYPERFECT_POLYHEDRAL_COST_BODYTIMING_H

#include "polyhedral/Cost/Machine.h"
#include "polyhedral/Cost/OperationGraph.h"
#include "polyhedral/Cost/Pipeline.h"

namespace polyperfect::poly {

/// An access to memory in the body of a pipeline.
struct BodyAccess {
  /// A position in `Pipeline::body`.
  unsigned part = 0;
  /// With the subscripts that its scalar has in memory, if it has a scalar.
  Access access;
  /// A load of what the same iteration has stored for certain.
  bool isForwarded = false;
};

/// In the counters of `pipeline`; nothing unless all are known.
std::optional<std::vector<Expr>> getSubscripts(const BodyAccess &own,
                                               const Pipeline &pipeline);

/// Whether `access`, with the subscripts of a `BodyAccess`, is to a scalar that
/// nothing outside the nest sees.
bool isLocalScalar(const Access &access, const Scop &scop);

/// The paths through one iteration.
struct BodyTiming {
  OperationGraph graph;
  unsigned operations = 0;
  /// The operations on the longest cycle through a register, with the register;
  /// 0 if there is none.
  unsigned recurrence = 0;
  std::vector<BodyAccess> accesses;
  /// One for each of `accesses`.
  std::vector<OperationGraph::Vertex> vertices;
  /// The `if`s around stores that selects leave, if the stores of one cell are
  /// merged. One around the whole body does not count.
  unsigned branches = 0;
  /// One for each register that goes from an iteration to the next.
  std::vector<OperationGraph::BackEdge> registers;
  /// The latencies of all divisions, roots and functions, whose units are not
  /// fully pipelined on a processor.
  unsigned longOperations = 0;
};

/// With `usesSelects`, guarded code runs in every iteration, equal loads are
/// shared, and a select picks each result.
BodyTiming timeBody(const Pipeline &pipeline, const Scop &scop,
                    const Machine &machine, bool usesSelects);

/// The additions, multiplications and divisions that `expr` takes in each
/// iteration. What uses no loop is computed before the nest.
unsigned countArithmetic(const Expr &expr);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_BODYTIMING_H
