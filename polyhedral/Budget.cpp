#include "polyhedral/Budget.h"

#include <algorithm>
#include <utility>

using namespace polyperfect::poly;

static thread_local Budget *currentBudget = nullptr;

Budget::Budget(uint64_t maxOperations)
    : left(maxOperations), deadline(Deadline::forBudget(maxOperations)),
      outer(std::exchange(currentBudget, this)) {}

Budget::~Budget() { currentBudget = outer; }

Budget *Budget::getCurrent() { return currentBudget; }

uint64_t Budget::reserve(uint64_t wanted) {
  uint64_t quota = std::min(wanted == 0 ? left : wanted, left / 2);
  left -= quota;
  return quota;
}
