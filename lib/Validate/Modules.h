// Validates all the functions of two modules.
#ifndef POLYPERFECT_LIB_VALIDATE_MODULES_H
#define POLYPERFECT_LIB_VALIDATE_MODULES_H

#include "Validate/Validator.h"

namespace polyperfect {

struct SymbolVerdict {
  /// "@kernel", or "@outer::@kernel" in a nested module.
  std::string name;
  Verdict verdict;
  /// Null unless both sides define a function.
  mlir::FunctionOpInterface before = nullptr, after = nullptr;
};

/// One verdict for each function that `before` defines, in order, and one for
/// each other operation of a module that differs. A function is proved only if
/// the symbols that it uses are, and its calls keep their bounds. Fails, with a
/// diagnostic, if `assumption` is bad (AssumedSizes.h), or if `after` lacks a
/// function that cannot have been inlined. Both modules must share a context.
mlir::FailureOr<std::vector<SymbolVerdict>>
validateModule(mlir::Operation *before, mlir::Operation *after,
               const std::string &assumption, const ValidationOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_VALIDATE_MODULES_H
