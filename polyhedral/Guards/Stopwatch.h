#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_STOPWATCH_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_STOPWATCH_H

#include <chrono>

namespace polyperfect::poly {

/// Adds the length of its life to `seconds`.
class Stopwatch {
public:
  explicit Stopwatch(double &seconds) : seconds(seconds) {}
  ~Stopwatch() {
    seconds += std::chrono::duration<double>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;

  double &seconds;
  Clock::time_point start = Clock::now();
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_STOPWATCH_H
