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

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_FILENAME_H
