#include "polyhedral/Guards/Strategies.h"

#include "polyhedral/FileName.h"
#include "polyhedral/Guards/Answers.h"
#include "polyperfect/GuardStrategy.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <mutex>

using namespace polyperfect;
using namespace polyperfect::poly;

/// In the order of `BuiltinStrategy`.
static constexpr std::array kBuiltinNames = {"irredundant", "plain", "relaxed",
                                             "minimal"};

namespace {
/// It has one of the two.
struct Registered {
  std::unique_ptr<const GuardStrategy> forGuards;
  std::unique_ptr<const NestGuardStrategy> forNests;
};

struct Registry {
  std::mutex mutex;
  std::map<std::string, Registered> strategies;
};
} // namespace

/// It is never destroyed, since a plugin's code may be gone by then.
static Registry &getRegistry() {
  static auto *registry = new Registry;
  return *registry;
}

static const Registered *findRegistered(const std::string &name) {
  Registry &registry = getRegistry();
  std::scoped_lock lock(registry.mutex);
  auto entry = registry.strategies.find(name);
  return entry == registry.strategies.end() ? nullptr : &entry->second;
}

static std::optional<std::string> addStrategy(const std::string &name,
                                              Registered strategy) {
  auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '-' || letter == '_';
  };
  if (name.empty() || !std::all_of(name.begin(), name.end(), isAllowed))
    return "the name of a guard strategy consists of letters, digits, '-' and "
           "'_', unlike '" +
           name + "'";
  if (!strategy.forGuards && !strategy.forNests)
    return "the guard strategy '" + name + "' is null";
  Registry &registry = getRegistry();
  std::scoped_lock lock(registry.mutex);
  if (findBuiltinStrategy(name) ||
      !registry.strategies.try_emplace(name, std::move(strategy)).second)
    return "there is a guard strategy named '" + name + "' already";
  return std::nullopt;
}

std::optional<std::string> polyperfect::registerGuardStrategy(
    const std::string &name, std::unique_ptr<const GuardStrategy> strategy) {
  return addStrategy(name, {std::move(strategy), nullptr});
}

std::optional<std::string> polyperfect::registerNestGuardStrategy(
    const std::string &name,
    std::unique_ptr<const NestGuardStrategy> strategy) {
  return addStrategy(name, {nullptr, std::move(strategy)});
}

const char *poly::getName(BuiltinStrategy strategy) {
  return kBuiltinNames[size_t(strategy)];
}

std::optional<BuiltinStrategy>
poly::findBuiltinStrategy(std::string_view name) {
  for (size_t k = 0; k < kBuiltinNames.size(); ++k)
    if (name == kBuiltinNames[k])
      return BuiltinStrategy(k);
  return std::nullopt;
}

GuardMethod poly::findGuardMethod(const std::string &guards,
                                  const GuardAnswers *answers) {
  if (auto builtin = findBuiltinStrategy(guards))
    return {guards, *builtin};
  if (const Registered *registered = findRegistered(guards)) {
    const auto &[forGuards, forNests] = *registered;
    bool usesMaySet =
        forGuards ? forGuards->usesMaySet() : forNests->usesMaySet();
    return {guards,
            usesMaySet ? BuiltinStrategy::Relaxed
                       : BuiltinStrategy::Irredundant,
            forGuards.get(), nullptr, forNests.get()};
  }
  return {guards, answers ? answers->baseline : BuiltinStrategy::Irredundant,
          nullptr, answers};
}

std::vector<std::string> poly::getGuardStrategyNames() {
  std::vector<std::string> names(kBuiltinNames.begin(), kBuiltinNames.end());
  Registry &registry = getRegistry();
  std::scoped_lock lock(registry.mutex);
  for (const auto &[name, strategy] : registry.strategies)
    names.push_back(name);
  return names;
}

std::string poly::listGuardStrategies() {
  std::string list;
  for (const std::string &name : getGuardStrategyNames())
    list += name + ", ";
  return list + "FILE.json";
}

bool poly::isAnswerFile(std::string_view guards) { return isJsonFile(guards); }

bool poly::isGuardStrategy(const std::string &guards) {
  return findBuiltinStrategy(guards) || isAnswerFile(guards) ||
         findRegistered(guards);
}
