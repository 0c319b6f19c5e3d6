#include "polyperfect/Options.h"

#include "polyhedral/Cost/Machine.h"
#include "polyhedral/FileName.h"
#include "polyhedral/Guards/Strategies.h"

#include <charconv>
#include <map>
#include <sstream>

using namespace polyperfect;
using Error = std::optional<std::string>;

static constexpr int64_t kMaxTileSize = 1 << 20;

static std::string unknownValue(const std::string &key,
                                const std::string &value,
                                const std::string &expected) {
  return "unknown value '" + value + "' for option '" + key +
         "'; expected one of: " + expected;
}

static bool isQuote(char c) { return c == '"' || c == '\''; }

template <typename Choice>
static std::vector<std::pair<Choice, const char *>> listValues() {
  std::vector<std::pair<Choice, const char *>> values;
#define POLYPERFECT_VALUE(member, Enumerator, name, help)                      \
  if constexpr (std::is_same_v<Choice, decltype(PerfectionOptions::member)>)   \
    values.emplace_back(Choice::Enumerator, name);
#include "polyperfect/Options.def"
  return values;
}

namespace {

/// One word of the settings, such as `carry=cell` or `strict`.
struct Setting {
  explicit Setting(const std::string &word)
      : key(word.substr(0, word.find('='))), isBare(key == word),
        value(isBare ? "" : word.substr(key.size() + 1)) {
    if (value.size() > 1 && isQuote(value[0]) && value.back() == value[0])
      value = value.substr(1, value.size() - 2);
  }

  template <typename Number>
  Error readNumber(const std::string &text, Number &target) const {
    const char *end = text.data() + text.size();
    auto parsed = std::from_chars(text.data(), end, target);
    if (parsed.ec != std::errc() || parsed.ptr != end)
      return "option '" + key + "' takes a number, not '" + text + "'";
    return std::nullopt;
  }

  Error read(uint64_t &target) const { return readNumber(value, target); }
  Error read(std::string &target) const {
    target = value;
    return std::nullopt;
  }
  Error read(bool &target) const {
    target = isBare || value == "true";
    if (!target && value != "false")
      return unknownValue(key, value, "false, true");
    return std::nullopt;
  }
  Error read(std::vector<int64_t> &target) const {
    target.clear();
    std::istringstream items(value);
    for (std::string item; std::getline(items, item, ',');)
      if (Error error = readNumber(item, target.emplace_back()))
        return error;
    return std::nullopt;
  }
  template <typename Choice>
  Error read(Choice &target) const {
    std::string expected;
    for (auto [choice, name] : listValues<Choice>()) {
      if (value == name) {
        target = choice;
        return std::nullopt;
      }
      expected += std::string(expected.empty() ? "" : ", ") + name;
    }
    return unknownValue(key, value, expected);
  }

  std::string key;
  bool isBare;
  std::string value;
};

} // namespace

static Error applySetting(const Setting &setting, PerfectionOptions &options) {
#define POLYPERFECT_OPTION(Type, member, name, init, help)                     \
  if (setting.key == (name))                                                   \
    return setting.read(options.member);
#include "polyperfect/Options.def"
  return "unknown option '" + setting.key + "'";
}

Error polyperfect::applySettings(std::string_view settings,
                                 PerfectionOptions &options) {
  PerfectionOptions updated = options;
  std::istringstream words{std::string(settings)};
  std::map<std::string, std::string> earlier;
  for (std::string setting; words >> setting;) {
    // A value in quotes may have spaces.
    size_t start = setting.find('=') + 1;
    if (char quote = setting[start];
        start > 0 && isQuote(quote) &&
        setting.find(quote, start + 1) == std::string::npos) {
      std::string rest;
      if (std::getline(words, rest, quote).eof())
        return "the closing quote is missing in '" + setting + rest + "'";
      setting += rest + quote;
    }
    if (Error error = applySetting(Setting(setting), updated))
      return error;
    const std::string &first =
        earlier.emplace(setting.substr(0, setting.find('=')), setting)
            .first->second;
    if (first != setting)
      return "'" + setting.append("' contradicts '").append(first) + "'";
  }
  options = std::move(updated);
  return std::nullopt;
}

/// The first of `options` that asks for several loops or for memory, or that
/// shapes what a flat loop does not have.
static Error findContradictionOfFlatten(const PerfectionOptions &options) {
  for (auto [isSet, setting] :
       {std::pair(options.siblings == Siblings::Keep, "siblings=keep"),
        std::pair(options.siblings == Siblings::Distribute,
                  "siblings=distribute"),
        std::pair(options.siblings == Siblings::Fuse, "siblings=fuse"),
        std::pair(options.statements == Statements::Distribute,
                  "statements=distribute"),
        std::pair(options.emptyLoops == EmptyLoops::Split, "empty-loops=split"),
        std::pair(options.carry == Carry::Cell, "carry=cell"),
        std::pair(options.carry == Carry::Array, "carry=array"),
        std::pair(options.bounds == Bounds::Rectangular, "bounds=rectangular"),
        std::pair(options.bounds == Bounds::Normalized, "bounds=normalized")})
    if (isSet)
      return setting;
  // Only a new order is made perfect before it is flattened.
  if (options.schedule != "original" || !options.tileSizes.empty())
    return std::nullopt;
  if (options.guards != PerfectionOptions().guards)
    return "guards=" + options.guards;
  if (options.guardCost == GuardCost::Area)
    return "guard-cost=area";
  if (options.guardCost == GuardCost::Executions)
    return "guard-cost=executions";
  return std::nullopt;
}

Error polyperfect::findConflict(const PerfectionOptions &options) {
  if (!poly::isGuardStrategy(options.guards))
    return unknownValue("guards", options.guards, poly::listGuardStrategies());
  if (!options.exportGuards.empty() && !poly::isJsonFile(options.exportGuards))
    return "the name for export-guards, '" + options.exportGuards +
           "', must end in .json";
  if (options.maxOperations == 0)
    return "option 'max-operations' must be positive";
  if (Error setting =
          options.flatten ? findContradictionOfFlatten(options) : std::nullopt)
    return "option 'flatten' contradicts " + *setting;
  if (options.flatten && options.parallel)
    return "option 'flatten' contradicts option 'parallel'";
  if (!poly::findMachine(options.target) && !poly::isJsonFile(options.target))
    return unknownValue("target", options.target, "cgra, hls, cpu, FILE.json");
  if (options.operationsPerCycle == 0)
    return "option 'operations-per-cycle' must be positive";
  if (options.schedule != "original" && options.schedule != "isl" &&
      options.schedule != "pipeline" && !poly::givesSchedules(options.schedule))
    return unknownValue(
        "schedule", options.schedule,
        "original, isl, pipeline, FILE.json, ./FILE, a union map");
  for (int64_t size : options.tileSizes)
    if (size < 1 || size > kMaxTileSize)
      return "option 'tile-sizes' takes sizes from 1 to " +
             std::to_string(kMaxTileSize) + ", not " + std::to_string(size);
  if (!options.report.empty() && !poly::isJsonFile(options.report) &&
      !poly::hasEnding(options.report, ".html"))
    return "the name of the report, '" + options.report +
           "', must end in .json or .html";
  return std::nullopt;
}
