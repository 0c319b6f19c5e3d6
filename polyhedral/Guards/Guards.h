#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H

#include "polyhedral/Guards/GuardStrategy.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyperfect/Options.h"

namespace polyperfect::poly {

/// Reads each block's domain off `schedule`, the tree of `perfect`, and sets
/// its guard and then the body. Every guard is checked against that domain,
/// whatever `strategy` returned.
void deriveGuards(PerfectNest &perfect, const isl::schedule &schedule,
                  const isl::set &hull, const GuardStrategy &strategy,
                  Prover &prover);

/// Sets the guard of each block of `perfect`, and then the body. Every guard
/// is checked against the block's domain, whatever `strategy` returned. A
/// search or a strategy from outside gets a budget of its own, out of
/// `maxOperations`.
void deriveGuards(PerfectNest &perfect, const GuardStrategy &strategy,
                  uint64_t maxOperations, Prover &prover);

/// The same, by the strategy that `options` name.
void deriveGuards(PerfectNest &perfect, const PerfectionOptions &options,
                  Prover &prover);

/// The constraints in the body of `perfect` before any search.
unsigned countConstraintsUnsearched(PerfectNest perfect, Prover &prover);

/// Whether the strategy wants to know where else a block may run.
bool usesMaySet(const PerfectionOptions &options);
/// Whether it searches for the least guards.
bool searchesForGuards(const PerfectionOptions &options);
/// The values of the option `guards`, with commas between them.
std::string listGuardStrategies();
/// Whether `guards` is one of them.
bool isGuardStrategy(const std::string &guards);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
