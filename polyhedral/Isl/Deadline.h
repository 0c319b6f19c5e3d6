#ifndef POLYPERFECT_POLYHEDRAL_ISL_DEADLINE_H
#define POLYPERFECT_POLYHEDRAL_ISL_DEADLINE_H

#include <isl/ctx.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace polyperfect::poly {

/// The backstop behind the quotas, which count work and so miss the time that
/// very large numbers take. Once it has passed, each `IslContext` that this
/// thread made during its life acts as if its quota were spent. It counts
/// the processor time of this thread, so the load of the machine uses none up.
///
/// What was computed then depends on the machine, so the owner must ask
/// `hasPassed` and discard it. It must outlive those contexts.
class Deadline {
public:
  /// Many times what the quotas allow in the worst case known.
  static std::chrono::seconds forBudget(uint64_t maxOperations);

  explicit Deadline(std::chrono::milliseconds limit);
  ~Deadline();
  Deadline(const Deadline &) = delete;
  Deadline &operator=(const Deadline &) = delete;

  bool hasPassed() const { return isPast; }
  /// The reason for declining, if it has passed.
  std::string explain() const;

private:
  friend class IslContext;
  static void watch(isl_ctx *context);
  static void release(isl_ctx *context);

  std::chrono::milliseconds limit;
  Deadline *outer;
  std::atomic<bool> isPast = false;
  std::mutex mutex;
  std::condition_variable finished;
  bool isFinished = false;
  std::vector<isl_ctx *> contexts;
  std::thread timer;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_DEADLINE_H
