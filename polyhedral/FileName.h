#ifndef POLYPERFECT_POLYHEDRAL_FILENAME_H
#define POLYPERFECT_POLYHEDRAL_FILENAME_H

#include <strings.h>

#include <string_view>

namespace polyperfect::poly {

/// Whether `name` ends in `ending`, such as ".json", in any letter case.
inline bool hasEnding(std::string_view name, std::string_view ending) {
  return name.size() >= ending.size() &&
         strncasecmp(&name[name.size() - ending.size()], ending.data(),
                     ending.size()) == 0;
}

/// Whether `name` is that of a JSON file, or "-" for a standard stream.
inline bool isJsonFile(std::string_view name) {
  return name == "-" || hasEnding(name, ".json");
}

/// Whether the value of the option `schedule` is itself a tree or a map.
inline bool isScheduleText(std::string_view value) {
  return value.find("->") != std::string_view::npos ||
         value.find("domain:") != std::string_view::npos;
}

/// Whether it is that, or names a file. Any other word is a keyword or a typo.
inline bool givesSchedules(std::string_view value) {
  return value == "-" || value.find_first_of("./") != std::string_view::npos ||
         isScheduleText(value);
}

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_FILENAME_H
