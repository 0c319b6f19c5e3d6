#ifndef POLYPERFECT_LIB_TRANSFORMS_DIAGNOSTICS_H
#define POLYPERFECT_LIB_TRANSFORMS_DIAGNOSTICS_H

#include "Transforms/PerfectFunction.h"

namespace polyperfect {

/// Prints the schedule trees of `outcome`, if `options` ask for that.
void dumpSchedules(const NestOutcome &outcome, mlir::Location location,
                   const PerfectionOptions &options);

/// Emits the notes and warnings of `outcome` as plain diagnostics.
void emitNotes(const NestOutcome &outcome, mlir::Location location);

/// Tells the user what became of a function: errors, remarks and schedules.
void diagnose(const FunctionRecord &record);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_DIAGNOSTICS_H
