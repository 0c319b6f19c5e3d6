#ifndef POLYPERFECT_LIB_REPORT_PROJECTION_H
#define POLYPERFECT_LIB_REPORT_PROJECTION_H

#include "Report/InputTree.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::report {

/// Projects the iterations of `perfect` onto two of its loops, given the values
/// of all parameters and a label for each loop. Long axes are cut down to the
/// places where something begins or ends. Nothing if no iteration runs. Throws
/// `poly::QuotaSpent` or `poly::Overflow`.
std::optional<Picture> project(const poly::PerfectNest &perfect,
                               const InputTree &input,
                               const std::vector<int64_t> &parameters,
                               const std::vector<std::string> &labels);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_PROJECTION_H
