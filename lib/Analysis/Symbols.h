#ifndef POLYPERFECT_LIB_ANALYSIS_SYMBOLS_H
#define POLYPERFECT_LIB_ANALYSIS_SYMBOLS_H

#include "mlir/IR/Value.h"

namespace polyperfect {

/// Whether an affine map uses `value`, directly or through pure operations, and
/// may do so only because of how it is computed. A load or an `iter_arg` cannot
/// stand in for such a value.
bool mustStaySymbol(mlir::Value value);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_SYMBOLS_H
