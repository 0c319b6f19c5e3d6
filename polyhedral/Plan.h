#ifndef POLYPERFECT_POLYHEDRAL_PLAN_H
#define POLYPERFECT_POLYHEDRAL_PLAN_H

#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Model/Schedule.h"
#include "polyhedral/Request.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace polyperfect::poly {

/// All that is needed to write the perfect nests. It holds no isl object.
struct Plan : Nests {
  /// If set, the nest is declined, and the rest is empty.
  std::optional<Refusal> refusal;
  /// Set if these must be written in place of the nests; see `fitRanges`.
  std::optional<Nests> shifted;
  /// The stages that changed something, such as "distribute" or "widen".
  std::vector<std::string> stages;
  /// In isl's YAML form, if the request `printsTrees`: the input's
  /// tree, and one for each of `nests`.
  std::string scheduleBefore;
  std::vector<std::string> schedulesAfter;
  /// What was asked for and not done, as whole sentences.
  std::vector<std::string> notes;
  /// Whole sentences about idle iterations and scratch memory.
  std::vector<std::string> warnings;

  bool hasStage(std::string_view stage) const {
    return std::find(stages.begin(), stages.end(), stage) != stages.end();
  }
  bool hasNewOrder() const {
    return hasStage("schedule") || hasStage("tile") || hasStage("split-range");
  }
};

/// Plans perfect nests that run the statements of `scop` to the same effect.
/// The result depends on nothing else but the `Budget` that is left. It throws
/// nothing but an `InternalError`.
Plan makePlan(const Scop &scop, const Request &request);

/// Remembers plans, since generated code repeats its nests. Thread-safe.
class PlanCache {
public:
  /// There must be a current `Budget`.
  std::shared_ptr<const Plan> get(const Scop &scop, const Request &request);

private:
  struct Entry {
    std::shared_ptr<const Plan> plan;
    /// What making it took of the budget, which finding it takes too.
    uint64_t operations;
  };

  std::mutex mutex;
  std::unordered_map<std::string, Entry> plans;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_PLAN_H
