#include "polyhedral/Isl/Deadline.h"

#include "polyperfect/Options.h"

#include <pthread.h>

#include <algorithm>
#include <ctime>
#include <utility>

using namespace polyperfect::poly;

static constexpr std::chrono::seconds kTimeForDefaultBudget(30);
static constexpr std::chrono::milliseconds kShortestWait(1);
/// Keeps the clock's arithmetic in range.
static constexpr uint64_t kMaxBudgetFactor = 100'000;

static thread_local Deadline *innermostDeadline = nullptr;

static std::chrono::nanoseconds readClock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) +
         std::chrono::nanoseconds(time.tv_nsec);
}

std::chrono::seconds Deadline::forBudget(uint64_t maxOperations) {
  return kTimeForDefaultBudget *
         std::clamp<uint64_t>(maxOperations / kDefaultMaxOperations, 1,
                              kMaxBudgetFactor);
}

Deadline::Deadline(std::chrono::milliseconds limit)
    : limit(limit), outer(std::exchange(innermostDeadline, this)) {}

Deadline::~Deadline() {
  innermostDeadline = outer;
  if (!timer.joinable())
    return;
  {
    std::scoped_lock lock(mutex);
    isFinished = true;
  }
  finished.notify_one();
  timer.join();
}

std::string Deadline::explain() const {
  return "the work was stopped after " + std::to_string(limit.count() / 1000) +
         " s of processor time, a limit that grows with max-operations";
}

// The clock starts with the first context, so a nest that needs none costs no
// thread.
void Deadline::watch(isl_ctx *context) {
  Deadline *deadline = innermostDeadline;
  if (!deadline)
    return;
  std::scoped_lock lock(deadline->mutex);
  deadline->contexts.push_back(context);
  if (deadline->isPast)
    isl_ctx_abort(context);
  if (deadline->timer.joinable())
    return;
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  std::chrono::nanoseconds end = readClock(clock) + deadline->limit;
  deadline->timer = std::thread([deadline, clock, end] {
    std::unique_lock waiting(deadline->mutex);
    // A thread's time passes no faster than real time, so no wait is too long.
    while (readClock(clock) < end)
      if (deadline->finished.wait_for(waiting,
                                      end - readClock(clock) + kShortestWait,
                                      [&] { return deadline->isFinished; }))
        return;
    deadline->isPast = true;
    for (isl_ctx *running : deadline->contexts)
      isl_ctx_abort(running);
  });
}

void Deadline::release(isl_ctx *context) {
  for (Deadline *deadline = innermostDeadline; deadline;
       deadline = deadline->outer) {
    std::scoped_lock lock(deadline->mutex);
    std::vector<isl_ctx *> &all = deadline->contexts;
    all.erase(std::remove(all.begin(), all.end(), context), all.end());
  }
}
