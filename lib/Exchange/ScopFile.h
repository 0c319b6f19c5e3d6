// The JSON file of scops.
#ifndef POLYPERFECT_LIB_EXCHANGE_SCOPFILE_H
#define POLYPERFECT_LIB_EXCHANGE_SCOPFILE_H

#include "Exchange/NestScop.h"

#include "llvm/Support/Error.h"

#include <map>

namespace mlir {
class AsmState;
} // namespace mlir

namespace polyperfect {

/// One member of "scops", as JSON. `names` gives the values their names.
std::string printScopEntry(llvm::StringRef name, mlir::Location location,
                           const ScopDescription &scop, mlir::AsmState &names);

void printScopFile(llvm::ArrayRef<const std::string *> entries,
                   llvm::raw_ostream &out);

/// The schedules of a file, by the names of their scops.
using ScopFile = std::map<std::string, GivenSchedule>;

/// The name of a schedule that comes alone, as a tree or a union map.
inline constexpr const char *kOnlyScop = "";

/// `source` is a path, or a schedule itself. An error names the cause and the
/// place, but not the file.
llvm::Expected<ScopFile> readScopFile(llvm::StringRef source);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EXCHANGE_SCOPFILE_H
