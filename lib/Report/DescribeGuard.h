#ifndef POLYPERFECT_LIB_REPORT_DESCRIBEGUARD_H
#define POLYPERFECT_LIB_REPORT_DESCRIBEGUARD_H

#include "Report/Report.h"
#include "polyhedral/Guards/Pricer.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::report {

/// The guard of block number `block`. `nest` has the parameters and the
/// statements of the input.
Guard describeGuard(const poly::PerfectNest &perfect, unsigned block,
                    const Nest &nest, poly::GuardPricer &pricer);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_DESCRIBEGUARD_H
