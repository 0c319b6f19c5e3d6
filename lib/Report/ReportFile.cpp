#include "Report/ReportFile.h"

#include "Report/Html.h"
#include "Report/Json.h"
#include "polyhedral/Guards/Strategies.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::report;

std::shared_ptr<ReportFile> ReportFile::open(const PerfectionOptions &options,
                                             MLIRContext *context) {
  auto files = std::make_shared<ReportFile>();
  if (!options.report.empty()) {
    files->report = GatheredFile<Function>::open(
        {options.report, "the report"},
        isHtml(options.report) ? writeHtml : writeJson, context);
    if (!files->report)
      return nullptr;
  }
  if (!options.exportGuards.empty()) {
    files->guards = GatheredFile<GuardExport>::open(
        {options.exportGuards, "the guard problems"}, writeGuardExport,
        context);
    if (!files->guards)
      return nullptr;
  }
  files->baseline = getName(poly::findGuardMethod(options).baseline);
  return files;
}

LogicalResult ReportFile::add(Operation *op, std::vector<Function> functions) {
  bool hasFailed =
      guards && failed(guards->add(op, {collectGuards(functions, baseline)}));
  hasFailed |= report && failed(report->add(op, std::move(functions)));
  return failure(hasFailed);
}

LogicalResult ReportFile::write(MLIRContext *context,
                                std::vector<Function> functions) {
  bool hasFailed =
      guards &&
      failed(guards->write(context, {collectGuards(functions, baseline)}));
  hasFailed |= report && failed(report->write(context, std::move(functions)));
  return failure(hasFailed);
}
