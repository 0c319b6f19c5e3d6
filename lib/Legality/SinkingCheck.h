// The verdict comes from isl and holds for all sizes. Whether a fault shows in
// the result can depend on the data, so "illegal" is said only after running
// the sunk function and the original on a witness.
#ifndef POLYPERFECT_LIB_LEGALITY_SINKINGCHECK_H
#define POLYPERFECT_LIB_LEGALITY_SINKINGCHECK_H

#include "Exchange/LegalityFile.h"
#include "NestRequest.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect::legality {

/// The verdict on a nest for which simple sinking cannot be judged.
LegalityVerdict cannotTell(mlir::Location location, llvm::StringRef reason);

/// Judges the simple sinking of each band in `function`, with a remark for each
/// verdict. Changes no IR. Unless `wantsSets`, a verdict has only the sets that
/// its remark needs.
std::vector<LegalityVerdict> checkSinking(mlir::FunctionOpInterface function,
                                          const NestRequest &request,
                                          bool wantsSets);

} // namespace polyperfect::legality

#endif // POLYPERFECT_LIB_LEGALITY_SINKINGCHECK_H
