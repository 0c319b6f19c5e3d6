#include "polyhedral/Isl/IslContext.h"

#include "polyhedral/Isl/Deadline.h"

#include "polyhedral/Budget.h"
#include <algorithm>
#include <isl/options.h>
#include <isl/val.h>

using namespace polyperfect::poly;

std::string
polyperfect::poly::describeInternalError(const std::exception &error) {
  return std::string("internal error, which is a bug of PolyPerfect: ") +
         error.what();
}

IslContext::IslContext(uint64_t maxOperations, unsigned numParts)
    : context(isl_ctx_alloc()), budget(Budget::getCurrent()),
      numParts(numParts) {
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  renewQuota(maxOperations);
  Deadline::watch(context);
}

IslContext::~IslContext() {
  Deadline::release(context);
  refundUnused();
  isl_ctx_free(context);
}

static bool takesOperation(isl_ctx *context) {
  isl_val *probe = isl_val_zero(context);
  bool isTaken = probe != nullptr;
  isl_val_free(probe);
  return isTaken;
}

// isl does not tell how many operations it has done, only whether a quota
// allows one more. So this closes in on the count from above, to a sixteenth.
void IslContext::refundUnused() {
  if (reserved == 0)
    return;
  uint64_t tooFew = 0, enough = 16;
  auto isEnough = [&](uint64_t quota) {
    isl_ctx_set_max_operations(context, quota);
    return takesOperation(context);
  };
  for (; enough < reserved && !isEnough(enough); enough *= 2)
    tooFew = enough;
  for (int step = 0; step < 4 && tooFew > 0; ++step) {
    uint64_t middle = tooFew + (enough - tooFew) / 2;
    (isEnough(middle) ? enough : tooFew) = middle;
  }
  budget->refund(reserved - std::min(enough, reserved));
  reserved = 0;
}

// The last error does not tell: a spent quota often causes a second error.
bool IslContext::isQuotaSpent() const {
  return !takesOperation(context) || isOvercharged();
}

void IslContext::renewQuota(uint64_t operations) {
  refundUnused();
  maxOperations = operations;
  if (budget)
    reserved =
        budget->reserve(operations - operations / numParts * (numParts - 1));
  isl_ctx_set_max_operations(context, budget ? std::max<uint64_t>(reserved, 1)
                                             : operations);
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  charged = 0;
}

void IslContext::leaveBudget() {
  refundUnused();
  budget = nullptr;
  renewQuota();
}

bool IslContext::withinBudget(const std::function<void()> &work) const {
  try {
    work();
    return true;
  } catch (const QuotaSpent &) {
    return false;
  } catch (const isl::exception &error) {
    if (!isQuotaSpent())
      throw InternalError(std::string("isl failed: ") + error.what());
    return false;
  }
}

bool IslContext::isOvercharged() const {
  return maxOperations != 0 && charged > maxOperations;
}

void IslContext::charge(uint64_t work) const {
  charged += work;
  if (isOvercharged() || isl_ctx_aborted(context))
    throw QuotaSpent();
}

void IslContext::chargeSolving(uint64_t numConstraints) const {
  charge(numConstraints * numConstraints * (1 + numConstraints / 64));
}

bool IslContext::check(isl_bool answer) const {
  if (answer == isl_bool_error)
    isl::exception::throw_last_error(context);
  return answer == isl_bool_true;
}
