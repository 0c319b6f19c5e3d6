// A search for the sizes at which a nest does worst.
//
// A count of iterations is a piecewise polynomial of the symbols. So where the
// ratio of two counts is unbounded, that mostly shows at a corner: a point at
// which each symbol is either small or large. There are too many corners to try
// them all, so this climbs from two of them, one symbol at a time.
#ifndef POLYPERFECT_POLYHEDRAL_COST_UNEQUALSIZES_H
#define POLYPERFECT_POLYHEDRAL_COST_UNEQUALSIZES_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// A value for each input of `Parameters`.
using Sizes = std::vector<int64_t>;

/// Whether the clauses of `context` that use no loop hold at `sizes`.
bool allows(const Condition &context, const Parameters &parameters,
            const Sizes &sizes);

/// The corner with the greatest `measure` that the search finds, if that
/// exceeds `least`. The calls of `measure` are linear in the number of symbols.
/// Each symbol stays within the constant
/// bounds that the context of `scop` gives it.
std::optional<Sizes>
findWorstSizes(const Scop &scop, const Parameters &parameters, double least,
               const std::function<double(const Sizes &)> &measure);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_UNEQUALSIZES_H
