// Leaves the translation fewer kinds of loops and branches.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_SEQUENTIAL_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_SEQUENTIAL_H

#include "mlir/IR/BuiltinOps.h"

namespace polyperfect::hls {

/// Rewrites parallel loops and copies as `for` loops, switches as `if`s, and
/// atomic updates as plain ones. The C has one thread. Loop bounds may then be
/// no valid affine operands, which the translation does not mind.
void makeSequential(mlir::ModuleOp module, llvm::StringRef nameAttribute);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_SEQUENTIAL_H
