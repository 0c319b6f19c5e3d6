#ifndef POLYPERFECT_POLYHEDRAL_STAGES_INTERCHANGE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_INTERCHANGE_H

#include "polyhedral/Analysis/Dependences.h"

namespace polyperfect::poly {

/// Swaps the loop `outer` with its only child, if that is an innermost loop
/// whose bounds do not depend on it, and no dependence would be reversed.
/// `loops` enclose `outer`. Returns whether it did.
bool interchange(Node &outer, const Loops &loops, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_INTERCHANGE_H
