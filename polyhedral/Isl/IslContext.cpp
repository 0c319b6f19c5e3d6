#include "polyhedral/Isl/IslContext.h"

#include "polyhedral/Isl/Deadline.h"

#include <isl/options.h>
#include <isl/val.h>

using namespace polyperfect::poly;

std::string
polyperfect::poly::describeInternalError(const std::exception &error) {
  return std::string("internal error, which is a bug of PolyPerfect: ") +
         error.what();
}

IslContext::IslContext(uint64_t maxOperations) : context(isl_ctx_alloc()) {
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context, maxOperations);
  Deadline::watch(context);
}

IslContext::~IslContext() {
  Deadline::release(context);
  isl_ctx_free(context);
}

// The last error does not tell: a spent quota often causes a second error.
bool IslContext::isQuotaSpent() const {
  isl_val *probe = isl_val_zero(context);
  bool spent = probe == nullptr || isOvercharged();
  isl_val_free(probe);
  return spent;
}

void IslContext::renewQuota() {
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  charged = 0;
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
  uint64_t quota = isl_ctx_get_max_operations(context);
  return quota != 0 && charged > quota;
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
