// The values of the option `guards`.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_STRATEGIES_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_STRATEGIES_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polyperfect {
class GuardStrategy;
class NestGuardStrategy;
} // namespace polyperfect

namespace polyperfect::poly {

struct GuardAnswers;

enum class BuiltinStrategy : uint8_t { Irredundant, Plain, Relaxed, Minimal };

const char *getName(BuiltinStrategy strategy);
std::optional<BuiltinStrategy> findBuiltinStrategy(std::string_view name);

/// What the option `guards` stands for.
struct GuardMethod {
  /// The value of the option.
  std::string name = "irredundant";
  /// It poses the problems, and answers those that get no right answer from
  /// outside.
  BuiltinStrategy baseline = BuiltinStrategy::Irredundant;
  /// At most one of these is set.
  const GuardStrategy *registered = nullptr;
  const GuardAnswers *answers = nullptr;
  const NestGuardStrategy *registeredForNests = nullptr;
  /// Whether it stands in for a method that spent the budget.
  bool isForLackOfBudget = false;
  /// Whether the search for a layout only moves and pads, and counts the
  /// constraints before complements are aligned. A file of answers does not say
  /// which search posed its problems.
  bool hasCoarseLayout = false;

  /// Whether it wants to know where else a block may run.
  bool usesMaySet() const {
    return baseline == BuiltinStrategy::Relaxed || searches();
  }
  bool isFromOutside() const {
    return registered || answers || registeredForNests;
  }
  /// Whether it searches for the least guards.
  bool searches() const { return baseline == BuiltinStrategy::Minimal; }
};

/// `guards` must be valid. If it names a file, `answers` are those in it.
GuardMethod findGuardMethod(const std::string &guards,
                            const GuardAnswers *answers = nullptr);

/// The built-in strategies, and then the registered ones.
std::vector<std::string> getGuardStrategyNames();
/// The values of the option `guards`, with commas between them.
std::string listGuardStrategies();
/// Whether `guards` is one of them.
bool isGuardStrategy(const std::string &guards);
bool isAnswerFile(std::string_view guards);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_STRATEGIES_H
