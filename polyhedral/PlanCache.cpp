#include "polyhedral/Plan.h"

#include "polyhedral/Isl/Deadline.h"
#include "polyhedral/Model/ScopKey.h"
#include "polyhedral/Planner.h"

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr size_t kMaxCachedPlans = 512;

std::shared_ptr<const Plan> PlanCache::get(const Scop &scop,
                                           const PerfectionOptions &options) {
  Fingerprint key;
  key << scop << int64_t(options.emptyLoops) << int64_t(options.siblings)
      << int64_t(options.statements) << int64_t(options.bounds)
      << int64_t(options.maxOperations) << wantsSchedules(options);
  key << options.tileSizes << options.flatten << int64_t(options.carry)
      << int64_t(options.guardOp) << int64_t(options.launchCycles)
      << int64_t(options.operationsPerCycle) << int64_t(options.maxScratchBytes)
      << options.exportGuards.empty()
      << (options.memoryHazards ? int64_t(*options.memoryHazards) : -1);
  key.bytes += options.guards + '\0' + options.schedule;
  {
    std::scoped_lock lock(mutex);
    if (auto known = plans.find(key.bytes); known != plans.end())
      return known->second;
  }
  auto plan = std::make_shared<const Plan>(makePlan(scop, options));
  if (Deadline::isAnyPast())
    return plan;
  std::scoped_lock lock(mutex);
  if (plans.size() >= kMaxCachedPlans)
    plans.clear();
  plans.emplace(std::move(key.bytes), plan);
  return plan;
}
