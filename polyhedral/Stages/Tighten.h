#ifndef POLYPERFECT_POLYHEDRAL_STAGES_TIGHTEN_H
#define POLYPERFECT_POLYHEDRAL_STAGES_TIGHTEN_H

#include "polyhedral/Affine/Parameters.h"
#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// Shortens each loop of the tree `root` of which at least half the iterations
/// are outside a bound that all its statements have in their domains. Only idle
/// iterations go, so this is always legal. `loops` enclose `root`. Returns
/// whether any loop changed.
bool tighten(Node &root, Loops loops, const Parameters &parameters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_TIGHTEN_H
