// The values of the option `guards`.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_STRATEGIES_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_STRATEGIES_H

#include "polyperfect/Options.h"

namespace polyperfect {
class GuardStrategy;
} // namespace polyperfect

namespace polyperfect::poly {

enum class BuiltinStrategy : uint8_t { Irredundant, Plain, Relaxed, Minimal };

const char *getName(BuiltinStrategy strategy);
std::optional<BuiltinStrategy> findBuiltinStrategy(std::string_view name);

/// What the option `guards` stands for.
struct GuardMethod {
  /// It poses the problems, and answers those that get no right answer from
  /// outside.
  BuiltinStrategy baseline = BuiltinStrategy::Irredundant;
  /// At most one of these is set.
  const GuardStrategy *registered = nullptr;
  const GuardAnswers *answers = nullptr;
};

/// `options.guards` must be valid.
GuardMethod findGuardMethod(const PerfectionOptions &options);

/// The built-in strategies, and then the registered ones.
std::vector<std::string> getGuardStrategyNames();
/// The values of the option `guards`, with commas between them.
std::string listGuardStrategies();
/// Whether `guards` is one of them.
bool isGuardStrategy(const std::string &guards);
bool isAnswerFile(std::string_view guards);

/// Whether the strategy wants to know where else a block may run.
bool usesMaySet(const PerfectionOptions &options);
/// Whether it searches for the least guards.
bool searchesForGuards(const PerfectionOptions &options);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_STRATEGIES_H
