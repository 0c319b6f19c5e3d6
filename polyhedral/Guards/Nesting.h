// The search among all ways to nest `if`s around the blocks of a body.
//
// A body is a sequence of blocks and `if`s, and so is each branch. Each block
// stands in it at most once, and in order, except that the branches of an `if`
// may be swapped. So an `if` splits a range of blocks in two, and the cheapest
// body follows by dynamic programming over ranges and the points that reach
// them.
#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_NESTING_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_NESTING_H

#include "polyhedral/Guards/Pricer.h"
#include "polyhedral/Isl/Prover.h"

namespace polyperfect::poly {

/// Nests the blocks of `perfect` anew wherever that is cheaper. The tests come
/// from its body, its guards and `sources`, which has a condition for each
/// block or is empty. It counts executions if it has a `pricer`, and
/// constraints otherwise. A large body is searched in parts.
///
/// A block may then run in other allowed iterations than its guard says. Call
/// this through `trySearch`.
void renest(PerfectNest &perfect, const std::vector<Condition> &sources,
            GuardPricer *pricer, Prover &prover);

/// A number of `if`s that every body of `perfect` has, even if its tests could
/// be any sets. It is the least on some points of the hull, so more points
/// could only raise it. Call this through `trySearch`.
unsigned boundTests(const PerfectNest &perfect, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_NESTING_H
