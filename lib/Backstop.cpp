#include "Backstop.h"

#include "polyhedral/Budget.h"
#include "polyhedral/Isl/IslContext.h"
#include "polyhedral/Model/Scop.h"

std::optional<std::string>
polyperfect::runWithBackstop(uint64_t maxOperations,
                             llvm::function_ref<void()> analyze) {
  std::optional<poly::Deadline> own;
  const poly::Budget *budget = poly::Budget::getCurrent();
  const poly::Deadline &deadline =
      budget ? budget->getDeadline()
             : own.emplace(poly::Deadline::forBudget(maxOperations));
  std::optional<std::string> reason;
  try {
    analyze();
  } catch (const poly::Refusal &refusal) {
    reason = refusal.what();
  } catch (const poly::Overflow &overflow) {
    reason = overflow.what();
  } catch (const std::exception &error) {
    reason = poly::describeInternalError(error);
  }
  return deadline.hasPassed() ? deadline.explain() : reason;
}
