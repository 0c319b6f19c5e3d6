#ifndef POLYPERFECT_POLYHEDRAL_STAGES_FUSE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_FUSE_H

#include "polyhedral/Analysis/Dependences.h"

namespace polyperfect::poly {

/// The most iterations by which a loop is shifted so that it can be fused.
inline constexpr int64_t kMaxShift = 8;

/// Lets neighbouring child loops of the loop `parent` share their iterations,
/// and then the loops inside those. `loops` enclose `parent`. Returns whether
/// any were fused.
///
/// The second of two loops is shifted by the least constant that keeps each of
/// its instances after those of the first on which it depends. A statement
/// between them moves before the first or after the second, past a loop with
/// which it has no hazard. So every dependence is kept.
bool fuseChildren(Node &parent, Loops loops, Dependences &dependences,
                  Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_FUSE_H
