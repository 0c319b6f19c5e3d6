#include "polyperfect/Options.h"

#include "polyhedral/Guards/GuardStrategy.h"

#include <charconv>
#include <initializer_list>
#include <map>
#include <sstream>

using namespace polyperfect;
using Error = std::optional<std::string>;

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
  if (key == "guards" || key == "report") {
    (key == "guards" ? options.guards : options.report) = value;
    return std::nullopt;
  }
  if (key == "max-operations") {
    const char *end = value.data() + value.size();
    auto parsed = std::from_chars(value.data(), end, options.maxOperations);
    if (parsed.ec != std::errc() || parsed.ptr != end)
      return "option 'max-operations' takes a number, not '" + value + "'";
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

static bool endsWith(const std::string &text, std::string_view end) {
  return text.size() >= end.size() &&
         text.compare(text.size() - end.size(), end.size(), end) == 0;
}

Error polyperfect::findConflict(const PerfectionOptions &options) {
  if (!poly::findGuardStrategy(options.guards)) {
    std::string expected;
    for (const poly::NamedStrategy &entry : poly::getGuardStrategies())
      expected.append(expected.empty() ? "" : ", ").append(entry.name);
    return unknownValue("guards", options.guards, expected);
  }
  if (options.maxOperations == 0)
    return "option 'max-operations' must be positive";
  if (!options.report.empty() && !endsWith(options.report, ".json") &&
      !endsWith(options.report, ".html"))
    return "the name of the report, '" + options.report +
           "', must end in .json or .html";
  return std::nullopt;
}
