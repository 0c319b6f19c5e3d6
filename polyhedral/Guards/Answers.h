// Guards from outside the project: from a registered strategy, or from a file.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_ANSWERS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_ANSWERS_H

#include "polyhedral/Guards/Strategies.h"
#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

#include <map>
#include <unordered_map>

namespace polyperfect::poly {

/// An answer that has not been checked yet.
struct GuardAnswer {
  Condition guard;
  /// The dimensions of the set that it was.
  unsigned numLoops = 0;

  bool operator==(const GuardAnswer &other) const {
    return guard == other.guard && numLoops == other.numLoops;
  }
};

/// What a file of answers holds.
struct GuardAnswers {
  BuiltinStrategy baseline = BuiltinStrategy::Irredundant;
  /// By `GuardSpec::computeId`. Nothing leaves the problem to the baseline.
  std::unordered_map<std::string, std::optional<GuardAnswer>> byId;
  /// By `ProblemShape::hash`, the id of the first entry with that shape, and
  /// its parameters.
  std::unordered_map<std::string, std::pair<std::string, std::vector<unsigned>>>
      byShape;
  /// By the ids of all problems of a nest, an answer for each that holds in
  /// that nest alone. Nothing leaves the problem to `byId`.
  std::map<std::vector<std::string>, std::vector<std::optional<GuardAnswer>>>
      byNest;
};

/// Thrown for a set that cannot be the answer to any problem.
struct BadAnswer : std::runtime_error {
  using runtime_error::runtime_error;
};

/// `[p0, ...] -> { [i0, ...] }` as a guard. Parameters go by their names, and
/// dimensions by their positions.
GuardAnswer toAnswer(const IslContext &isl, const isl::set &set);

/// Asks the outside strategy of `method` for each guard of `perfect`. A right
/// answer replaces the block's guard, and every answer goes into the log.
/// Returns whether one was right. Asking and checking each have a budget of
/// `maxOperations`.
bool takeAnswers(PerfectNest &perfect, const GuardMethod &method,
                 Parameters &parameters, uint64_t maxOperations);

/// The problems of `nests` for which the file of answers had no entry.
unsigned countMissingAnswers(const Nests &nests);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_ANSWERS_H
