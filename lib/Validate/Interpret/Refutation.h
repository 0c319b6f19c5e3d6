// Looks for inputs on which two functions differ, by running both.
#ifndef POLYPERFECT_LIB_VALIDATE_INTERPRET_REFUTATION_H
#define POLYPERFECT_LIB_VALIDATE_INTERPRET_REFUTATION_H

#include "Validate/Interpret/Comparison.h"
#include "Validate/Verdict/Verdict.h"

namespace polyperfect::validate {

/// Tries the integer arguments in `suspect`, then a fixed series of small ones.
/// If a pair of runs differs, returns a refutation with the least inputs found.
std::optional<Verdict> refute(mlir::FunctionOpInterface before,
                              mlir::FunctionOpInterface after,
                              const std::map<unsigned, int64_t> &suspect,
                              const ValidationOptions &options);

/// The same search, without a suspect or an explanation.
bool isRefutable(mlir::FunctionOpInterface before,
                 mlir::FunctionOpInterface after,
                 const ValidationOptions &options);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_INTERPRET_REFUTATION_H
