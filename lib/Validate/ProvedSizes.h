// For a pair that is not proved for all sizes, finds some for which it is.
// Each set of sizes is a guess, until the proof has succeeded within it.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVEDSIZES_H
#define POLYPERFECT_LIB_VALIDATE_PROVEDSIZES_H

#include "Validate/Prove/Proof.h"

namespace polyperfect::validate {

/// Tries the proof under the options that it is given.
using Prover = llvm::function_ref<ProofResult(const ValidationOptions &)>;

/// `failure` is what `prove` gives under `options`. Nothing if no sizes are
/// found that are all positive.
std::optional<ProvedSizes> findProvedSizes(mlir::FunctionOpInterface before,
                                           mlir::FunctionOpInterface after,
                                           Prover prove, ProofResult failure,
                                           const ValidationOptions &options);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVEDSIZES_H
