#ifndef POLYPERFECT_LIB_DRIVER_IMPORTSCHEDULES_H
#define POLYPERFECT_LIB_DRIVER_IMPORTSCHEDULES_H

#include "Driver/Worklist.h"
#include "Exchange/ScopFile.h"
#include "Files/FileClaim.h"
#include "polyhedral/FileName.h"

#include "llvm/Support/Chrono.h"

#include <mutex>

namespace polyperfect {

inline bool hasScheduleFile(const PerfectionOptions &options) {
  return poly::givesSchedules(options.schedule);
}

inline FileClaim claimSchedules(const std::string &path,
                                mlir::MLIRContext *context) {
  return claimFile({path, "the schedules", /*isWritten=*/false}, context);
}

/// Reads a file of scops. The copies of a nested pass share one reader, so that
/// the file is parsed once and not for each function. Thread-safe.
class ScheduleImporter {
public:
  /// Checks the schedules that the file `schedule` has for the nests in `op`,
  /// and gives them to `resolver`. Changes no IR. Fails, with errors emitted,
  /// unless all can be used. With `verdicts`, it adds one for each schedule,
  /// remarks on those that are legal, and gives the legal sizes of the others.
  mlir::LogicalResult import(mlir::Operation *op, Resolver &resolver,
                             std::vector<LegalityVerdict> *verdicts = nullptr);

private:
  std::shared_ptr<const ScopFile> load(mlir::Operation *op,
                                       const std::string &path);

  std::mutex mutex;
  /// It serves the other functions of `lastScope`, until it is written again.
  std::shared_ptr<const ScopFile> lastFile;
  mlir::Operation *lastScope = nullptr;
  llvm::sys::TimePoint<> lastWritten;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_IMPORTSCHEDULES_H
