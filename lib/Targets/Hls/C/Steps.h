// A flat loop carries its counters as values, whose sums might wrap for all
// that their type tells.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_STEPS_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_STEPS_H

#include "polyhedral/Affine/Interval.h"

#include "mlir/IR/Operation.h"

namespace polyperfect::hls {

/// The ranges of those `arguments` of `loop` that each iteration keeps, resets
/// or moves by a small step. No run is long enough to take them far from their
/// `inits`. `rangeOf` knows the values that are defined before the loop.
llvm::DenseMap<mlir::Value, poly::Interval>
findSteppedValues(mlir::Operation *loop, mlir::ValueRange inits,
                  mlir::ValueRange arguments,
                  llvm::function_ref<poly::Interval(mlir::Value)> rangeOf);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_STEPS_H
