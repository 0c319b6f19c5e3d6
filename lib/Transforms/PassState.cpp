#include "Transforms/PassState.h"

#include "Guards/AnswerFile.h"

using namespace mlir;
using namespace polyperfect;

LogicalResult PassState::open(const PerfectionOptions &options,
                              MLIRContext *context) {
  PerfectionOptions own = options;
  if (failed(readGuardAnswers(own, context)))
    return failure();
  guardAnswers = own.guardAnswers;
  if (report::isWanted(options)) {
    report = report::ReportFile::open(own, context);
    if (!report)
      return failure();
  }
  return success();
}
