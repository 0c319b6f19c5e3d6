#ifndef POLYPERFECT_LIB_REPORT_REPORTFILE_H
#define POLYPERFECT_LIB_REPORT_REPORTFILE_H

#include "Files/GatheredFile.h"
#include "Report/GuardExport.h"
#include "polyhedral/FileName.h"
#include "polyhedral/Guards/Strategies.h"

namespace polyperfect::report {

inline bool isHtml(llvm::StringRef path) {
  return poly::hasEnding(path, ".html");
}

/// The files of `report` and `export-guards`, which are two views of the same
/// records. Thread-safe.
class ReportFile {
public:
  /// A path may be empty. Null, with an error, if a file cannot be written.
  static std::unique_ptr<ReportFile> open(const std::string &reportPath,
                                          const std::string &guardsPath,
                                          poly::BuiltinStrategy baseline,
                                          mlir::MLIRContext *context);

  /// Takes the records on `op`, as `GatheredFile::add` does.
  mlir::LogicalResult add(mlir::Operation *op, std::vector<Function> functions,
                          bool isWhole);

private:
  std::unique_ptr<GatheredFile<Function>> report;
  std::unique_ptr<GatheredFile<GuardExport>> guards;
  std::string baseline;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_REPORTFILE_H
