// The JSON file that describes a target; docs/schemas/target.json.
#ifndef POLYPERFECT_LIB_EXCHANGE_TARGETFILE_H
#define POLYPERFECT_LIB_EXCHANGE_TARGETFILE_H

#include "polyhedral/Cost/Machine.h"

#include "llvm/Support/Error.h"

namespace polyperfect {

/// An error names the cause and the member, but not the file.
llvm::Expected<poly::Machine> readTargetFile(llvm::StringRef path);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EXCHANGE_TARGETFILE_H
