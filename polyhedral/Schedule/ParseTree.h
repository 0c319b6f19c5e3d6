#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_PARSETREE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_PARSETREE_H

#include "polyhedral/Isl/IslContext.h"

#include <stdexcept>
#include <string>

namespace polyperfect::poly {

inline constexpr size_t kMaxTreeBytes = size_t(4) << 20;

/// Thrown for input that is not a valid schedule tree.
struct BadTree : std::runtime_error {
  explicit BadTree(const std::string &reason, size_t line = 0)
      : std::runtime_error(reason), line(line) {}
  /// From 1; 0 if `what` names the place.
  size_t line;
};

/// Reads one tree in isl's YAML form. isl prints its own account of a syntax
/// error to standard error.
isl::schedule parseTree(IslContext &isl, std::string text);

/// Reads one union map.
isl::union_map parseMap(IslContext &isl, std::string text);
/// Reads one union set.
isl::union_set parseUnionSet(IslContext &isl, std::string text);
/// Reads one set.
isl::set parseSet(IslContext &isl, std::string text);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_PARSETREE_H
