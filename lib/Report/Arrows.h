// The dependences that a picture shows. They are isl's dataflow at fixed sizes,
// and decide nothing.
#ifndef POLYPERFECT_LIB_REPORT_ARROWS_H
#define POLYPERFECT_LIB_REPORT_ARROWS_H

#include "Report/FixedSizes.h"
#include "Report/InputTree.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::report {

/// Each is `{ [source iteration] -> [sink iteration] }`. Only accesses of one
/// buffer are compared.
struct Arrows {
  /// From the last write of a value to its reads.
  isl::map flow;
  /// To a write, from the write before it and from the reads since.
  isl::map order;
  /// Whether there are accesses whose cells are not known, and so left out.
  bool isPartial = false;
};

/// Those among the iterations `hull` of `perfect`. They are found in the order
/// of `input`, which has the same ones and is simpler than a tiled order.
Arrows findArrows(const poly::PerfectNest &perfect, const InputTree &input,
                  const FixedSizes &sizes, const isl::set &hull);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_ARROWS_H
