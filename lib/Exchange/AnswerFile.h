#ifndef POLYPERFECT_LIB_EXCHANGE_ANSWERFILE_H
#define POLYPERFECT_LIB_EXCHANGE_ANSWERFILE_H

#include "polyhedral/Guards/Strategies.h"

#include "mlir/IR/MLIRContext.h"

namespace polyperfect {

/// Adding a member keeps the version; any other change raises it.
inline constexpr int kGuardFileVersion = 1;

/// Null, with an error that names the cause and the place, if the file is bad.
std::shared_ptr<const poly::GuardAnswers>
readGuardAnswers(const std::string &path, uint64_t maxOperations,
                 mlir::MLIRContext *context);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EXCHANGE_ANSWERFILE_H
