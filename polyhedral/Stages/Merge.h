#ifndef POLYPERFECT_POLYHEDRAL_STAGES_MERGE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_MERGE_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Makes one block of two that have the same code and counters, if no iteration
/// runs both and their iterations together are convex. No block between them
/// may run where the later one does, so each iteration does what it did, in the
/// same order. The blocks have no guards yet. Returns whether any merged.
bool mergeEqualBlocks(PerfectNest &perfect, const Scop &scop, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_MERGE_H
