// isl objects as expressions and conditions; the reverse of IslSets.h.
// Parameters and dimensions go by their positions. A constant that does not fit
// in 64 bits throws `Overflow`.
#ifndef POLYPERFECT_POLYHEDRAL_ISL_FROMISL_H
#define POLYPERFECT_POLYHEDRAL_ISL_FROMISL_H

#include "polyhedral/Affine/Condition.h"
#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::poly {

/// Also throws for a fraction or an infinity.
int64_t toInteger(const isl::val &value);

/// The floor of `{ [i0, ...] -> [aff] }`.
Expr toExpr(const IslContext &isl, const isl::aff &aff);

/// What holds exactly in `{ [i0, ...] }`. A union becomes its hull, less the
/// convex parts of the hull that it leaves out.
Condition toCondition(const IslContext &isl, const isl::set &set);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_FROMISL_H
