// Bounds that are large enough. Padding a loop, laying siblings over each
// other and making a loop rectangular all come down to one question: what must
// be added to a given shape, as a function of the parameters alone, for it to
// stay above some expressions?
#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_PARAMETRICBOUNDS_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_PARAMETRICBOUNDS_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// Expressions of the parameters, each at least `expr` in all iterations of
/// `loops`. They come from replacing each counter, innermost first, by the
/// bound that makes `expr` greatest. None if a loop lacks that bound.
std::vector<Expr> upperLimits(const Expr &expr, const Loops &loops);

/// Whether `upperLimits` shows that `expr` never exceeds `limit`.
bool staysWithin(const Expr &expr, const Loops &loops, int64_t limit);

/// A bound must reach the least of `values` in all iterations of `loops`.
struct BoundRequirement {
  std::vector<Expr> values;
  const Loops *loops;
};

/// The part of `expr` that varies with the loops.
Expr shapeOf(const Expr &expr);

/// `shapeOf(shape)` plus a function of the parameters, such that all `needs`
/// are met. `known` holds wherever the result is used. Throws a `Refusal` if
/// a need has no limit.
Expr parametricUpperBound(const Expr &shape,
                          const std::vector<BoundRequirement> &needs,
                          const Condition &known, Prover &prover);

/// The same for a lower bound: at most the greatest of each need's values.
Expr parametricLowerBound(const Expr &shape,
                          std::vector<BoundRequirement> needs,
                          const Condition &known, Prover &prover);

/// Drops each of `bounds` that is never the least (or greatest) where `known`
/// holds.
void dropSlackBounds(std::vector<Expr> &bounds, bool forMaximum,
                     const Condition &known, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_PARAMETRICBOUNDS_H
