#ifndef POLYPERFECT_POLYHEDRAL_COST_BODYTIMING_H
#define POLYPERFECT_POLYHEDRAL_COST_BODYTIMING_H

#include "polyhedral/Cost/OperationGraph.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Loops that run as one pipeline, with their innermost body.
struct Pipeline {
  struct Part {
    /// Its domain is the iterations that run it.
    Statement statement;
    /// What the body tests to find those.
    Condition guard = {};
  };
  /// Where a scalar is kept.
  enum class Home : uint8_t { AsInInput, IterArgs, Cell, Array };

  /// From the outermost enclosing loop on.
  Loops loops;
  /// Each iteration of this many loops that meets `entry` launches the rest.
  unsigned numOuter = 0;
  Condition entry;
  std::vector<Part> body;
  /// One for each storage.
  std::vector<Home> homes;
  /// The part of its iterations that tests on data are expected to let run.
  double share = 1;
};

/// `isExpanded` tells, for each storage, whether it became an array. Each block
/// is taken to test all that it requires, so guards need not be derived yet.
Pipeline pipelineOf(const PerfectNest &perfect, const Scop &scop,
                    const std::vector<bool> &isExpanded);

/// The innermost loops of `scop` as it is written, each with the loops around
/// it that hold nothing else.
std::vector<Pipeline> findPipelines(const Scop &scop);

/// An access to memory in the body of a pipeline.
struct BodyAccess {
  /// A position in `Pipeline::body`.
  unsigned part = 0;
  /// With the subscripts that its scalar has in memory, if it has a scalar.
  Access access;
};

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
};

/// With `usesSelects`, guarded code runs in every iteration, equal loads are
/// shared, and a select picks each result.
BodyTiming timeBody(const Pipeline &pipeline, const Scop &scop,
                    bool usesSelects);

/// The additions, multiplications and divisions that `expr` takes in each
/// iteration. What uses no loop is computed before the nest.
unsigned countArithmetic(const Expr &expr);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_BODYTIMING_H
