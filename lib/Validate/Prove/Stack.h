// No path may need more of the stack than in the original, but for a few
// scalars.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_STACK_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_STACK_H

#include "Validate/Prove/Reach.h"

namespace polyperfect::validate {

/// Throws an `Obstacle` unless each further allocation of `after` has one of
/// its own in `before` that is no smaller. May add to the assumptions of
/// `equality`.
void checkStack(Program &before, Program &after, const Reach &reach,
                ValueEquality &equality, InstanceGuesser &guesser);

/// Throws an `Obstacle` if `after` leaves more scratch on the heap than
/// `before` surely does.
void checkLeaks(const Program &before, const Program &after);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_STACK_H
