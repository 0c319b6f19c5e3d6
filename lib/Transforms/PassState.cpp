#include "Transforms/PassState.h"

using namespace mlir;
using namespace polyperfect;

LogicalResult PassState::open(const PerfectionOptions &options,
                              MLIRContext *context) {
  if (!options.report.empty()) {
    report = report::ReportFile::open(options.report, context);
    if (!report)
      return failure();
  }
  return success();
}
