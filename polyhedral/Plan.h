#ifndef POLYPERFECT_POLYHEDRAL_PLAN_H
#define POLYPERFECT_POLYHEDRAL_PLAN_H

#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Model/Schedule.h"
#include "polyperfect/Options.h"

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
  /// In isl's YAML form, if `dump-schedule` or `report` is set: the input's
  /// tree, and one for each of `nests`.
  std::string scheduleBefore;
  std::vector<std::string> schedulesAfter;
  /// Whether the new order was refused, so that this plan has the input's.
  bool isFallback = false;
  /// What was asked for and not done, as whole sentences.
  std::vector<std::string> notes;
  /// Whole sentences about idle iterations and scratch memory.
  std::vector<std::string> warnings;
};

/// Plans perfect nests that run the statements of `scop` to the same effect.
/// `options` must have no conflict. The result depends on nothing else. It
/// throws nothing but an `InternalError`.
Plan makePlan(const Scop &scop, const PerfectionOptions &options);

/// Remembers plans, since generated code repeats its nests. Thread-safe.
class PlanCache {
public:
  std::shared_ptr<const Plan> get(const Scop &scop,
                                  const PerfectionOptions &options);

private:
  std::mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<const Plan>> plans;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_PLAN_H
