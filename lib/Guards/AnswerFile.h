#ifndef POLYPERFECT_LIB_GUARDS_ANSWERFILE_H
#define POLYPERFECT_LIB_GUARDS_ANSWERFILE_H

#include "polyperfect/Options.h"

#include "mlir/IR/MLIRContext.h"

namespace polyperfect {

/// Adding a member keeps the version; any other change raises it.
inline constexpr int kGuardFileVersion = 1;

/// If `options.guards` names a file of answers, reads it into
/// `options.guardAnswers`. Emits an error that names the cause and the place if
/// the file is bad.
llvm::LogicalResult readGuardAnswers(PerfectionOptions &options,
                                     mlir::MLIRContext *context);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_GUARDS_ANSWERFILE_H
