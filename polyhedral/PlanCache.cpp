#include "polyhedral/Plan.h"

#include "polyhedral/Budget.h"
#include "polyhedral/Model/ScopKey.h"

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr size_t kMaxCachedPlans = 512;

std::shared_ptr<const Plan> PlanCache::get(const Scop &scop,
                                           const Request &request) {
  Budget &budget = *Budget::getCurrent();
  uint64_t left = budget.getLeft();
  Fingerprint key;
  key << scop << request << int64_t(left);
  {
    std::scoped_lock lock(mutex);
    if (auto known = plans.find(key.bytes); known != plans.end()) {
      budget.spend(known->second.operations);
      return known->second.plan;
    }
  }
  auto plan = std::make_shared<const Plan>(makePlan(scop, request));
  if (budget.getDeadline().hasPassed())
    return plan;
  std::scoped_lock lock(mutex);
  if (plans.size() >= kMaxCachedPlans)
    plans.clear();
  plans.emplace(std::move(key.bytes), Entry{plan, left - budget.getLeft()});
  return plan;
}
