#ifndef POLYPERFECT_POLYHEDRAL_STAGES_CONCATENATE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_CONCATENATE_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

struct Concatenation {
  Band band;
  /// The first loop that can be empty and was given an iteration, so that a
  /// statement between it and its sibling has a place.
  std::optional<Loop> padded;
};

/// Turns the loop `root`, which has no conditions left, into a band. Siblings
/// take consecutive ranges of one loop, and the loops inside them are laid over
/// each other.
///
/// The band runs the same instances in the same order, so this is always
/// legal.
Concatenation concatenate(const Node &root, const Loops &enclosing,
                          Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_CONCATENATE_H
