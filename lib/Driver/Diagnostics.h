#ifndef POLYPERFECT_LIB_DRIVER_DIAGNOSTICS_H
#define POLYPERFECT_LIB_DRIVER_DIAGNOSTICS_H

#include "Driver/PerfectFunction.h"

namespace polyperfect {

/// Prints the schedule trees of `nest`, if it asks for that, and emits its
/// notes and warnings as plain diagnostics.
void emitNotes(const NestRecord &nest);

/// Tells the user what became of a function: errors, remarks and schedules. It
/// takes the diagnostics out of `record`.
void diagnose(FunctionRecord &record);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_DIAGNOSTICS_H
