#include "polyperfect/Options.h"

#include "polyhedral/FileName.h"
#include "polyhedral/Guards/Guards.h"

#include <charconv>
#include <initializer_list>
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

/// Sets `target` to the enumerator whose position in `names` `value` has.
template <typename Choice>
static Error choose(const std::string &key, const std::string &value,
                    std::initializer_list<const char *> names, Choice &target) {
  std::string expected;
  int position = 0;
  for (const char *name : names) {
    if (value == name) {
      target = static_cast<Choice>(position);
      return std::nullopt;
    }
    expected += std::string(position++ ? ", " : "") + name;
  }
  return unknownValue(key, value, expected);
}

template <typename Number>
static Error parseNumber(const std::string &key, const std::string &value,
                         Number &target) {
  const char *end = value.data() + value.size();
  auto parsed = std::from_chars(value.data(), end, target);
  if (parsed.ec != std::errc() || parsed.ptr != end)
    return "option '" + key + "' takes a number, not '" + value + "'";
  return std::nullopt;
}

static Error parseList(const std::string &key, const std::string &value,
                       std::vector<int64_t> &target) {
  target.clear();
  std::istringstream items(value);
  for (std::string item; std::getline(items, item, ',');)
    if (Error error = parseNumber(key, item, target.emplace_back()))
      return error;
  return std::nullopt;
}

static Error applySetting(const std::string &setting,
                          PerfectionOptions &options) {
  size_t equals = setting.find('=');
  bool isBare = equals == std::string::npos;
  std::string key = setting.substr(0, equals);
  std::string value = isBare ? "" : setting.substr(equals + 1);
  auto flag = [&](bool &target) {
    return choose(key, isBare ? "true" : value, {"false", "true"}, target);
  };

  if (key == "empty-loops")
    return choose(key, value, {"widen", "split", "assume-none", "keep"},
                  options.emptyLoops);
  if (key == "carry")
    return choose(key, value, {"iter-args", "innermost", "cell", "array"},
                  options.carry);
  if (key == "siblings")
    return choose(key, value,
                  {"auto", "concatenate", "distribute", "fuse", "keep"},
                  options.siblings);
  if (key == "statements")
    return choose(key, value, {"sink", "distribute"}, options.statements);
  if (key == "bounds")
    return choose(key, value, {"keep", "rectangular", "normalized"},
                  options.bounds);
  if (key == "guard-op")
    return choose(key, value, {"affine", "scf", "select"}, options.guardOp);
  if (key == "distinct-args")
    return flag(options.distinctArgs);
  if (key == "validate")
    return flag(options.validate);
  if (key == "strict")
    return flag(options.strict);
  if (key == "dump-schedule")
    return flag(options.dumpSchedule);
  if (key == "profitable")
    return flag(options.profitable);
  if (key == "flatten")
    return flag(options.flatten);
  if (key == "loops")
    return choose(key, value, {"affine", "all"}, options.loops);
  if (key == "tile-sizes")
    return parseList(key, value, options.tileSizes);
  for (auto [name, number] :
       {std::pair("max-operations", &options.maxOperations),
        std::pair("launch-cycles", &options.launchCycles),
        std::pair("operations-per-cycle", &options.operationsPerCycle),
        std::pair("max-scratch-bytes", &options.maxScratchBytes)})
    if (key == name)
      return parseNumber(key, value, *number);
  for (auto [name, text] :
       {std::pair("guards", &options.guards),
        std::pair("report", &options.report),
        std::pair("schedule", &options.schedule),
        std::pair("export-guards", &options.exportGuards),
        std::pair("name-attribute", &options.nameAttribute),
        std::pair("unroll-attribute", &options.unrollAttribute),
        std::pair("pipeline-attribute", &options.pipelineAttribute)})
    if (key == name) {
      *text = value;
      return std::nullopt;
    }
  return "unknown option '" + key + "'";
}

Error polyperfect::applySettings(std::string_view settings,
                                 PerfectionOptions &options) {
  PerfectionOptions updated = options;
  std::istringstream words{std::string(settings)};
  std::map<std::string, std::string> earlier;
  for (std::string setting; words >> setting;) {
    if (Error error = applySetting(setting, updated))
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

/// The first of `options` that asks for several loops or for memory.
static const char *
findContradictionOfFlatten(const PerfectionOptions &options) {
  for (auto [isSet, setting] :
       {std::pair(options.siblings == Siblings::Keep, "siblings=keep"),
        std::pair(options.siblings == Siblings::Distribute,
                  "siblings=distribute"),
        std::pair(options.siblings == Siblings::Fuse, "siblings=fuse"),
        std::pair(options.statements == Statements::Distribute,
                  "statements=distribute"),
        std::pair(options.emptyLoops == EmptyLoops::Split, "empty-loops=split"),
        std::pair(options.carry == Carry::Cell, "carry=cell"),
        std::pair(options.carry == Carry::Array, "carry=array")})
    if (isSet)
      return setting;
  return nullptr;
}

Error polyperfect::findConflict(const PerfectionOptions &options) {
  if (!poly::isGuardStrategy(options.guards))
    return unknownValue("guards", options.guards, poly::listGuardStrategies());
  if (!options.exportGuards.empty() &&
      !poly::hasEnding(options.exportGuards, ".json"))
    return "the name for export-guards, '" + options.exportGuards +
           "', must end in .json";
  if (options.maxOperations == 0)
    return "option 'max-operations' must be positive";
  if (const char *setting =
          options.flatten ? findContradictionOfFlatten(options) : nullptr)
    return std::string("option 'flatten' contradicts ") + setting;
  if (options.operationsPerCycle == 0)
    return "option 'operations-per-cycle' must be positive";
  if (options.schedule != "original" && options.schedule != "isl" &&
      options.schedule != "pipeline" &&
      !poly::hasEnding(options.schedule, ".json"))
    return unknownValue("schedule", options.schedule,
                        "original, isl, pipeline, FILE.json");
  for (int64_t size : options.tileSizes)
    if (size < 1 || size > kMaxTileSize)
      return "option 'tile-sizes' takes sizes from 1 to " +
             std::to_string(kMaxTileSize) + ", not " + std::to_string(size);
  if (!options.report.empty() && !poly::hasEnding(options.report, ".json") &&
      !poly::hasEnding(options.report, ".html"))
    return "the name of the report, '" + options.report +
           "', must end in .json or .html";
  return std::nullopt;
}
