#ifndef POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H
#define POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H

#include "polyperfect/Perfection.h"

namespace polyperfect {

namespace poly {
class PlanCache;
} // namespace poly

namespace report {
class ReportFile;
} // namespace report

/// `perfectLoopNests`, with a cache that outlives the call. With
/// `sharedReport`, the report on `op` goes there, to be written with those on
/// its siblings.
mlir::LogicalResult perfectModule(mlir::Operation *op,
                                  const PerfectionOptions &options,
                                  poly::PlanCache &plans, bool &hasChanged,
                                  report::ReportFile *sharedReport = nullptr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PERFECTMODULE_H
