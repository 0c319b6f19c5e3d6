#ifndef POLYPERFECT_LIB_REPORT_SIZES_H
#define POLYPERFECT_LIB_REPORT_SIZES_H

#include "Report/InputTree.h"

#include <map>

namespace polyperfect::report {

/// The isl budget for one choice of sizes, and for one picture.
inline constexpr uint64_t kMaxSampleOperations = 400'000;

/// A value for each parameter that a bound or a condition uses, by position.
/// Each is as near to `wish` as the context allows while some statement still
/// runs, if possible an innermost one. One that is only in lower bounds is as
/// near to 0. Throws `poly::QuotaSpent` or `poly::Overflow`.
std::map<unsigned, int64_t> chooseSizes(const InputTree &input, int64_t wish);

/// The values at which the cost model takes the same parameters.
std::map<unsigned, int64_t> getNominalSizes(const InputTree &input);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_SIZES_H
