#ifndef POLYPERFECT_POLYHEDRAL_COST_PIPELINE_H
#define POLYPERFECT_POLYHEDRAL_COST_PIPELINE_H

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
  /// The loops that it has in common with the pipeline before it.
  unsigned numShared = 0;

  /// Whether it is just the statements that stand between two loops.
  bool isStraight() const { return numOuter == loops.size(); }
};

/// `isExpanded` tells, for each storage, whether it became an array. Each block
/// is taken to test all that it requires, so guards need not be derived yet.
Pipeline pipelineOf(const PerfectNest &perfect, const Scop &scop,
                    const std::vector<bool> &isExpanded);

/// The innermost loops of `scop` as it is written, each with the loops around
/// it that hold nothing else.
std::vector<Pipeline> findPipelines(const Scop &scop);

/// The same for the loop `root`, which runs statements of `scop`, with a
/// straight pipeline for each run of statements between loops. What all
/// statements of an innermost loop test of the loops around it is an `entry`.
std::vector<Pipeline> findSegments(const Node &root, const Scop &scop,
                                   const std::vector<bool> &isExpanded);

/// Whether `statement` becomes any operation. The first value of `iter_args` is
/// just an operand of its loop.
bool isCode(const Statement &statement, const Scop &scop,
            const std::vector<bool> &isExpanded);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_PIPELINE_H
