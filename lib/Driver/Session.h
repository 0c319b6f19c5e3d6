#ifndef POLYPERFECT_LIB_DRIVER_SESSION_H
#define POLYPERFECT_LIB_DRIVER_SESSION_H

#include "Driver/ImportSchedules.h"
#include "Driver/Target.h"
#include "Report/ReportFile.h"

namespace polyperfect {

/// The work of one pass, with its files and its cache of plans. The copies of a
/// pass, one for each thread, share it.
class Session {
public:
  explicit Session(PerfectionOptions options,
                   std::unique_ptr<const Target> target = nullptr);

  /// Reads the guard answers, and opens the files that the options write. One
  /// that cannot be written is an error now, before any IR changes.
  mlir::LogicalResult open(mlir::MLIRContext *context);

  /// Perfects each function in `op`, and tells the user what became of it. With
  /// `isWhole`, no siblings of `op` follow, so the files are written at once.
  mlir::LogicalResult run(mlir::Operation *op, bool isWhole, bool &hasChanged);

private:
  PerfectionOptions options;
  std::unique_ptr<const Target> target;
  poly::Consumer consumer;
  poly::PlanCache plans;
  ScheduleImporter schedules;
  std::shared_ptr<const poly::GuardAnswers> answers;
  std::unique_ptr<report::ReportFile> report;
  std::optional<poly::Machine> described;
  FileClaim scheduleFile, answerFile, targetFile;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_SESSION_H
