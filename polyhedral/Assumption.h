// The text of `assume`: what the user promises about sizes.
//
// It is a condition in isl's syntax, as `arg1 >= arg0 > 0`, or a whole set of
// parameters, as `[arg0] -> { : arg0 > 0 }`. It must hold with each size in the
// place of the word `all`.
#ifndef POLYPERFECT_POLYHEDRAL_ASSUMPTION_H
#define POLYPERFECT_POLYHEDRAL_ASSUMPTION_H

#include "polyhedral/Affine/Interval.h"
#include "polyhedral/Model/Scop.h"

#include <string_view>

namespace polyperfect::poly {

/// A string on a function, which adds to the option `assume` there.
inline constexpr const char *kAssumeAttribute = "polyperfect.assume";

inline constexpr size_t kMaxAssumptionBytes = 4096;

/// The text cannot be read, or no sizes satisfy it. `what` quotes it.
struct BadAssumption : Refusal {
  using Refusal::Refusal;
};

/// What `text` says of `sizes`, whose positions are those of the parameters.
/// It may also name `others`, which then have whatever values satisfy it.
/// Throws `BadAssumption`.
Condition readAssumption(std::string_view text,
                         const std::vector<std::string> &sizes,
                         const std::vector<std::string> &others = {});

/// The name of a function's argument as a size: `arg0`, `arg1`...
std::string nameArgument(unsigned position);

/// The positions of the arguments that `text` names, in ascending order.
std::vector<unsigned> findNamedArguments(std::string_view text);

/// What all `texts` say of one function; parameter `k` is its argument `k`.
/// `ranges` has what the type of each argument can hold, and nothing for one
/// that is no size. An empty text says nothing. Throws `BadAssumption`.
Condition
readArgumentAssumption(const std::vector<std::string> &texts,
                       const std::vector<std::optional<Interval>> &ranges);

/// Where `expr` is within `range`. An end beyond 64 bits is left out.
Condition liesWithin(const Expr &expr, const Interval &range);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ASSUMPTION_H
