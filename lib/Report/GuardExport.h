#ifndef POLYPERFECT_LIB_REPORT_GUARDEXPORT_H
#define POLYPERFECT_LIB_REPORT_GUARDEXPORT_H

#include "Report/Report.h"

#include "llvm/ADT/ArrayRef.h"

namespace polyperfect::report {

/// The guard problems of some functions, for `export-guards`.
struct GuardExport {
  /// The built-in strategy that posed them.
  std::string baseline;
  /// Each with the name of its function.
  std::vector<std::pair<std::string, Guard>> guards;
  /// For each perfect nest that has any, the ids of its problems.
  std::vector<std::vector<std::string>> nests = {};
};

GuardExport collectGuards(llvm::ArrayRef<Function> functions,
                          const std::string &baseline);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_GUARDEXPORT_H
