#ifndef POLYPERFECT_POLYHEDRAL_ISL_COALESCE_H
#define POLYPERFECT_POLYHEDRAL_ISL_COALESCE_H

#include <isl/cpp.h>

namespace polyperfect::poly {

/// `object` in fewer pieces. On some sets with divisions, isl's coalescing
/// stops at a defect of its own. It only simplifies, so `object` then serves as
/// it is. A spent quota is thrown as usual.
template <typename Object>
Object coalesced(const Object &object) try {
  return object.coalesce();
} catch (const isl::exception_internal &) {
  return object;
}

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_COALESCE_H
