#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_MINIMAL_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_MINIMAL_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Shortens the body of `perfect`, which has right guards already, and logs
/// what was proved. It never makes the body longer.
///
/// 1. Each block gets the shortest guard that it can have alone.
/// 2. A block takes a longer guard where its neighbours share so much of it
///    that the body is shorter.
/// 3. The blocks are nested in the best way that those guards allow.
/// 4. Each test of the body is replaced by the shortest that leads every
///    iteration into a branch that is right for it.
///
/// The last two are skipped once the body meets the bound of `boundTests`.
///
/// Each step has a budget of `maxOperations`, and keeps what it has if that is
/// spent. `loops` are those that `guardLog.hull` describes.
void minimizeGuards(PerfectNest &perfect, const Loops &loops,
                    Parameters &parameters, uint64_t maxOperations);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_MINIMAL_H
