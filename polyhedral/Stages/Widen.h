#ifndef POLYPERFECT_POLYHEDRAL_STAGES_WIDEN_H
#define POLYPERFECT_POLYHEDRAL_STAGES_WIDEN_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

/// Whether loop `level` can be empty where a statement outside it must run.
bool hasOrphans(const Band &band, unsigned level, Prover &prover);

/// Raises upper bounds until no loop has orphans. The statements keep their
/// instances and their order; the new iterations are idle. Returns the loops
/// that were widened, as they were.
///
/// Each upper bound of such a loop is raised until it always leaves an
/// iteration. If the result `isTight`, one stays that does so wherever a
/// statement outside the loop runs.
Loops widen(Band &band, Prover &prover, bool isTight = false);

/// "First" and "last" of a loop with several bounds are disjunctions, and the
/// pieces of a domain multiply from level to level. This moves bounds into the
/// statements until there are few enough. Returns whether it added iterations.
bool limitDisjunctions(Band &band, Parameters &parameters);

/// Sets `usedFrom`. A load is no orphan where nothing that uses it can run.
void findFirstUses(Band &band, const Scop &scop,
                   const std::vector<bool> &isExpanded);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_WIDEN_H
