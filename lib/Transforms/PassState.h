#ifndef POLYPERFECT_LIB_TRANSFORMS_PASSSTATE_H
#define POLYPERFECT_LIB_TRANSFORMS_PASSSTATE_H

#include "Report/ReportFile.h"
#include "Transforms/ImportSchedules.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// What outlives the work on one operation. The copies of a pass, one for each
/// thread, share it.
struct PassState {
  /// Opens the files that `options` write. One that cannot be written is an
  /// error now, before any IR changes.
  mlir::LogicalResult open(const PerfectionOptions &options,
                           mlir::MLIRContext *context);

  /// Whether the siblings of an operation come too, and share its files.
  bool isInPassManager = false;
  poly::PlanCache plans;
  ScheduleImporter schedules;
  std::shared_ptr<const poly::GuardAnswers> guardAnswers;
  std::shared_ptr<report::ReportFile> report;
  FileClaim scheduleFile, answerFile;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PASSSTATE_H
