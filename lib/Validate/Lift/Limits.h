// To keep its bounds and guards from overflowing, a nest may limit a symbol to
// the range in which it matters. A loop from 0 to `n` is empty for all `n`
// below 0, and no run gets to its end for any above 2^57.
//
// Each limit doubles the pieces of a domain, and large numbers make isl slow.
// So the proof reads the transformed code without its limits, and the range
// check shows that no run can tell the difference. A wrong guess at what is a
// limit only makes the proof fail.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_LIMITS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_LIMITS_H

#include "mlir/IR/Operation.h"

namespace polyperfect::validate {

/// A constant of more bits is a large limit.
inline constexpr unsigned kLimitBits = 48;

/// Whether `op` is a signed minimum or a maximum; nothing if it is neither.
std::optional<bool> takesLeast(mlir::Operation *op);

/// The minima and maxima with a limit, and the arithmetic that follows them.
/// Those whose limit is small are mapped to true.
llvm::DenseMap<mlir::Value, bool> findLimitedValues(mlir::Operation *function,
                                                    bool includesSmall);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_LIMITS_H
