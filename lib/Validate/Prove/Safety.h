#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_SAFETY_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_SAFETY_H

#include "Validate/Lift/Collectives.h"
#include "Validate/Prove/Pairing.h"

namespace polyperfect::validate {

/// Throws an `Obstacle` unless `after` can trap only where `before` does. May
/// add to the assumptions of `equality`. `effects` are the paired effects.
void checkSafety(Program &before, Program &after, llvm::ArrayRef<Pair> effects,
                 ValueEquality &equality, InstanceGuesser &guesser,
                 OrderChecker &order, Definedness &definedness,
                 const Reach &reach);

/// The parameters, less some at which the original surely leaves a memref at
/// whose end `after` skips lanes. The readings must have been checked.
isl::set findSizesInBounds(Program &before, Program &after);

/// Throws an `Obstacle` if an arm that `function` has left out may run.
void checkExcluded(const Program &program, mlir::Operation *function);

/// Throws an `Obstacle` if an effect that threads must reach together is under
/// other control than it was.
void checkConvergence(const Program &before, const Program &after,
                      llvm::ArrayRef<Pair> effects,
                      const Collectives &collectives);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_SAFETY_H
