#ifndef POLYPERFECT_POLYHEDRAL_STAGES_KEEPFORKS_H
#define POLYPERFECT_POLYHEDRAL_STAGES_KEEPFORKS_H

#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

/// The loop `root` as it stands: a band for each innermost loop with the loops
/// around it that hold nothing else, and one without loops of its own for the
/// statements between loops. Nothing moves, so this is always legal.
///
/// Throws `Refusal` if `scop` has a tensor, which might no longer bufferize.
std::vector<Band> keepForks(const Node &root, const Scop &scop);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_KEEPFORKS_H
