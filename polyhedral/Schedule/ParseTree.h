#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_PARSETREE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_PARSETREE_H

#include "polyhedral/Isl/IslContext.h"
#include "polyhedral/Schedule/IslText.h"

namespace polyperfect::poly {

inline constexpr size_t kMaxTreeBytes = size_t(4) << 20;

/// Reads one tree in isl's YAML form. isl prints its own account of a syntax
/// error to standard error.
isl::schedule parseTree(IslContext &isl, std::string text);

/// Runs `read`, the first work on a user's tree. isl's parser lets through some
/// trees that its other functions reject; that becomes a `BadTree`.
void blameTree(const IslContext &isl, const std::function<void()> &read);

/// Reads one union map.
isl::union_map parseMap(IslContext &isl, std::string text);
/// Reads one union set.
isl::union_set parseUnionSet(IslContext &isl, std::string text);
/// Reads one set.
isl::set parseSet(IslContext &isl, std::string text);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_PARSETREE_H
