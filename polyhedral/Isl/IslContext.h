#ifndef POLYPERFECT_POLYHEDRAL_ISL_ISLCONTEXT_H
#define POLYPERFECT_POLYHEDRAL_ISL_ISLCONTEXT_H

#include <isl/cpp.h>

#include <cstdint>
#include <functional>
#include <stdexcept>

namespace polyperfect::poly {

class Budget;

/// A bug of ours. Only the code that owns a whole nest catches it, to leave the
/// nest as it was and say so.
struct InternalError : std::logic_error {
  using logic_error::logic_error;
};

/// The message for an exception that no code should throw.
std::string describeInternalError(const std::exception &error);

/// What `charge` throws once the quota is spent. isl's own exceptions do not
/// tell, since a spent quota often causes a second error.
struct QuotaSpent : isl::exception {
  QuotaSpent() : isl::exception("quota exceeded") {}
};

/// Owns an isl context with a quota of operations. Once the quota is spent,
/// every isl call throws an `isl::exception`, until `renewQuota`.
///
/// A context belongs to one thread and must outlive its isl objects. Take a
/// fresh one for each job: isl recycles memory within a context, so what a job
/// costs would otherwise depend on the jobs before it.
class IslContext {
public:
  /// 0 is no limit. The current `Budget` may allow less. A context that is
  /// mostly charged asks it for only one part in `numParts`.
  explicit IslContext(uint64_t maxOperations, unsigned numParts = 1);
  ~IslContext();
  IslContext(const IslContext &) = delete;
  IslContext &operator=(const IslContext &) = delete;

  isl::ctx get() const { return context; }
  bool isQuotaSpent() const;
  void renewQuota() { renewQuota(maxOperations); }
  void renewQuota(uint64_t operations);
  /// Renews the quota, and takes nothing more from the `Budget`.
  void leaveBudget();
  uint64_t getCharged() const { return charged; }
  uint64_t getMaxOperations() const { return maxOperations; }

  /// Runs `work`, and returns false if that spent the quota, or that of another
  /// context by `charge`. Any other error of isl becomes an `InternalError`.
  /// Use this in place of a `catch`.
  bool withinBudget(const std::function<void()> &work) const;

  /// isl counts a pivot as one operation whatever the size of its tableau, and
  /// does not see our own work. So sizes are charged to a second quota of the
  /// same amount; these throw once that is spent.
  void charge(uint64_t work) const;
  void chargeSolving(uint64_t numConstraints) const;

  /// Takes ownership of the result of a C function, and throws if it failed.
  template <typename Object>
  auto manage(Object *object) const {
    if (!object)
      isl::exception::throw_last_error(context);
    return isl::manage(object);
  }
  /// Converts the result of a C predicate, and throws if it failed.
  bool check(isl_bool answer) const;

private:
  bool isOvercharged() const;
  void refundUnused();

  isl_ctx *context;
  Budget *budget;
  unsigned numParts;
  uint64_t maxOperations = 0, reserved = 0;
  mutable uint64_t charged = 0;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_ISLCONTEXT_H
