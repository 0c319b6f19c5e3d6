#ifndef POLYPERFECT_LIB_REPORT_COUNTS_H
#define POLYPERFECT_LIB_REPORT_COUNTS_H

#include "Report/Report.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::report {

/// Counts the iterations of `perfect` in which `context` holds, given the
/// values of all parameters. The counts are exact, or there are none: the work
/// is limited, and so are the counts, to 64 bits.
std::optional<Counts> countIterations(const poly::PerfectNest &perfect,
                                      const poly::Condition &context,
                                      const std::vector<int64_t> &parameters);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_COUNTS_H
