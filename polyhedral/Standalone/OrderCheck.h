#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_ORDERCHECK_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_ORDERCHECK_H

#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::poly {

/// Whether it is proved that, for all parameters in `context`, `after` runs the
/// instances of `before`, and each pair that `before` orders in that order. It
/// looks at nothing but the two trees. Its questions have a budget of their
/// own, as large as the quota of `isl`.
bool hasSameOrder(const IslContext &isl, const isl::schedule &before,
                  const isl::schedule &after, const isl::set &context);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_ORDERCHECK_H
