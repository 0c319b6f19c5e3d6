// From MLIR to C for an HLS tool.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_TRANSLATE_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_TRANSLATE_H

#include "polyperfect/Options.h"

#include "mlir/IR/BuiltinOps.h"

#include <optional>
#include <string>

namespace polyperfect::hls {

/// One file of C99 that computes what `module` does; or nothing, after an error
/// at each function that has no form in C. The module is used up. Of
/// `options`, only the names of the directives count.
std::optional<std::string>
translateToC(mlir::OwningOpRef<mlir::ModuleOp> module,
             const PerfectionOptions &options);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_TRANSLATE_H
