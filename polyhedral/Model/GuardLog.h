// How the guards of a perfect nest were chosen, for reports and diagnostics.
#ifndef POLYPERFECT_POLYHEDRAL_MODEL_GUARDLOG_H
#define POLYPERFECT_POLYHEDRAL_MODEL_GUARDLOG_H

#include "polyhedral/Affine/Condition.h"

#include <optional>

namespace polyperfect::poly {

/// What is known of the guard of one block, besides the guard itself.
struct GuardOutcome {
  /// What became of the answer of a strategy from outside the project.
  enum class Answer : uint8_t { NotAsked, Missing, Accepted, Rejected };
  /// What the exhaustive search showed.
  enum class Search : uint8_t {
    NotRun,
    /// No guard of the searched class is shorter.
    Least,
    /// One is, but the nest as a whole would be longer with it.
    NotLeast,
    GaveUp,
  };

  Answer answer = Answer::NotAsked;
  Search search = Search::NotRun;
  /// Why the answer was rejected, with a point at which it is wrong.
  std::string rejection = {};
  /// The largest coefficient that the search tried; 0 if it needed none.
  unsigned maxCoefficient = 0;
  /// What choosing the guard took. Only the benchmark prints it.
  double seconds = 0;
};

struct GuardLog {
  /// The iterations of the nest, with what is known of its parameters. Each
  /// guard is right wherever this holds.
  Condition hull;
  /// One for each block.
  std::vector<GuardOutcome> outcomes;
  /// If the search for the fewest constraints ran: no body that runs these
  /// blocks in this order and in this hull has fewer, whatever its tests are.
  std::optional<unsigned> leastConstraints;
  /// Whether a search of the body was too large, or spent its budget.
  bool isCutShort = false;
  /// Of the body, by `guard-cost`; 0 unless that is area or executions.
  double cost = 0;
  /// The built-in strategy that posed the problems.
  std::string baseline;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_GUARDLOG_H
