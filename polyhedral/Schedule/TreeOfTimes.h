#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEOFTIMES_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEOFTIMES_H

#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::poly {

/// The tree that orders the domain of `times`, `{ Statement[i] -> [time] }`,
/// whose times all have one length.
isl::schedule treeOfTimes(const IslContext &isl, const isl::union_map &times);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_TREEOFTIMES_H
