#include "Transforms/PassState.h"

#include "Guards/AnswerFile.h"
#include "polyhedral/Guards/Strategies.h"

using namespace mlir;
using namespace polyperfect;

LogicalResult PassState::open(const PerfectionOptions &options,
                              MLIRContext *context) {
  if (hasScheduleFile(options)) {
    scheduleFile = claimSchedules(options.schedule, context);
    if (!scheduleFile)
      return failure();
  }
  if (poly::isAnswerFile(options.guards)) {
    answerFile = claimFile(
        {options.guards, "the guard answers", /*isWritten=*/false}, context);
    if (!answerFile)
      return failure();
  }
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
