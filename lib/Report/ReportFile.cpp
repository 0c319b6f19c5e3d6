#include "Report/ReportFile.h"

#include "Report/Html.h"
#include "Report/Json.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::report;

std::unique_ptr<ReportFile> ReportFile::open(const std::string &reportPath,
                                             const std::string &guardsPath,
                                             poly::BuiltinStrategy baseline,
                                             MLIRContext *context) {
  auto files = std::make_unique<ReportFile>();
  if (!reportPath.empty()) {
    files->report = GatheredFile<Function>::open(
        {reportPath, "the report"}, isHtml(reportPath) ? writeHtml : writeJson,
        context);
    if (!files->report)
      return nullptr;
  }
  if (!guardsPath.empty()) {
    files->guards = GatheredFile<GuardExport>::open(
        {guardsPath, "the guard problems"}, writeGuardExport, context);
    if (!files->guards)
      return nullptr;
  }
  files->baseline = getName(baseline);
  return files;
}

LogicalResult ReportFile::add(Operation *op, std::vector<Function> functions,
                              bool isWhole) {
  bool hasFailed =
      guards &&
      failed(guards->add(op, {collectGuards(functions, baseline)}, isWhole));
  hasFailed |= report && failed(report->add(op, std::move(functions), isWhole));
  return failure(hasFailed);
}
