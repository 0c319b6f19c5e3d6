// Guard strategies from outside the project; docs/guards.md has an example.
// Needs isl, and C++ exceptions, but not MLIR.
#ifndef POLYPERFECT_GUARDSTRATEGY_H
#define POLYPERFECT_GUARDSTRATEGY_H

#include <isl/cpp.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace polyperfect {

/// The choice of the guard for some statements of a perfect nest. Each set is
/// `[p0, ...] -> { [i0, ...] }`, with the loops around the nest first. `must`
/// is a subset of `may`, which is one of `hull`.
struct GuardProblem {
  /// All iterations of the nest.
  isl::set hull;
  /// Those that must run the statements: their domain in the schedule tree.
  isl::set must;
  /// Those that may, since a further run there changes nothing.
  isl::set may;
};

/// Threads share a strategy, and its answers are cached, so an answer must
/// depend on nothing but the problem.
class GuardStrategy {
public:
  virtual ~GuardStrategy() = default;

  /// A set that contains `must`, and has no point of `hull` outside `may`. Its
  /// constraints become the guard. A wrong answer, an exception or a spent
  /// quota is reported, and the pass then uses its own guard. Keep no isl
  /// object after returning: its context goes away.
  virtual isl::set choose(const GuardProblem &problem) const = 0;

  /// Whether dependences are analysed to make `may` larger than `must`.
  virtual bool usesMaySet() const { return false; }
};

/// A strategy that sees all guards of a perfect nest together, and so can
/// choose what they share. The rules of `GuardStrategy` hold for it too.
class NestGuardStrategy {
public:
  virtual ~NestGuardStrategy() = default;

  /// One answer for each of `problems`, which are in the order of the text and
  /// have the same hull. Each answer is accepted or rejected by itself.
  virtual std::vector<isl::set>
  choose(const std::vector<GuardProblem> &problems) const = 0;

  virtual bool usesMaySet() const { return false; }
};

/// Makes `guards=name` use `strategy`. A name consists of letters, digits, `-`
/// and `_`. If it is bad or taken, returns why. Thread-safe.
std::optional<std::string>
registerGuardStrategy(const std::string &name,
                      std::unique_ptr<const GuardStrategy> strategy);
std::optional<std::string>
registerNestGuardStrategy(const std::string &name,
                          std::unique_ptr<const NestGuardStrategy> strategy);

} // namespace polyperfect

#endif // POLYPERFECT_GUARDSTRATEGY_H
