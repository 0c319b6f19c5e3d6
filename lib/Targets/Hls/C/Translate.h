// From MLIR to C for an HLS tool.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_TRANSLATE_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_TRANSLATE_H

#include "mlir/IR/BuiltinOps.h"

#include <optional>
#include <string>

namespace polyperfect::hls {

/// The names of the directives, as in the options of the pass.
struct TranslationOptions {
  std::string nameAttribute, unrollAttribute, pipelineAttribute;
};

/// One file of C99 that computes what `module` does; or nothing, after an error
/// at each function that has no form in C. The module is used up.
std::optional<std::string>
translateToC(mlir::OwningOpRef<mlir::ModuleOp> module,
             const TranslationOptions &options);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_TRANSLATE_H
