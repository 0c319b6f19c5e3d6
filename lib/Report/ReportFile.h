#ifndef POLYPERFECT_LIB_REPORT_REPORTFILE_H
#define POLYPERFECT_LIB_REPORT_REPORTFILE_H

#include "GatheredFile.h"
#include "Report/GuardExport.h"
#include "polyhedral/FileName.h"
#include "polyperfect/Options.h"

namespace polyperfect::report {

inline bool isHtml(llvm::StringRef path) {
  return poly::hasEnding(path, ".html");
}

/// Whether `options` ask for a file that describes the nests.
inline bool isWanted(const PerfectionOptions &options) {
  return !options.report.empty() || !options.exportGuards.empty();
}

/// The files of `report` and `export-guards`, which are two views of the same
/// records. Thread-safe.
class ReportFile {
public:
  /// Null, with an error, if one of them cannot be written.
  static std::shared_ptr<ReportFile> open(const PerfectionOptions &options,
                                          mlir::MLIRContext *context);

  /// Takes the records on `op`, as `GatheredFile::add` does.
  mlir::LogicalResult add(mlir::Operation *op, std::vector<Function> functions);

  /// Writes the files at once, on `functions` alone.
  mlir::LogicalResult write(mlir::MLIRContext *context,
                            std::vector<Function> functions);

private:
  std::unique_ptr<GatheredFile<Function>> report;
  std::unique_ptr<GatheredFile<GuardExport>> guards;
  std::string baseline;
};

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_REPORTFILE_H
