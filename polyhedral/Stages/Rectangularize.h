#ifndef POLYPERFECT_POLYHEDRAL_STAGES_RECTANGULARIZE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_RECTANGULARIZE_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

/// Leaves each loop of the nest with one lower and one upper bound, neither of
/// which uses a loop; if `normalize`, it also counts from 0 by 1. The
/// statements keep their instances and their order.
void rectangularize(Band &band, bool normalize, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_RECTANGULARIZE_H
