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
  enum class Search : uint8_t { NotRun, Least, NotLeast, GaveUp };

  Answer answer = Answer::NotAsked;
  Search search = Search::NotRun;
  /// Why the answer was rejected, with a point at which it is wrong.
  std::string rejection = {};
};

struct GuardLog {
  /// The iterations of the nest, with what is known of its parameters. Each
  /// guard is right wherever this holds.
  Condition hull;
  /// One for each block.
  std::vector<GuardOutcome> outcomes;
  /// If the search ran: whether it proved that no one test of the body can be
  /// replaced by a shorter one.
  std::optional<bool> areTestsLeast;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_GUARDLOG_H
