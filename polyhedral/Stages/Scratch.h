#ifndef POLYPERFECT_POLYHEDRAL_STAGES_SCRATCH_H
#define POLYPERFECT_POLYHEDRAL_STAGES_SCRATCH_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Scratch for the scalar `storage`, with an element for each iteration of
/// those of `loops` that are inside the nest. Its size, with symbolic extents
/// taken as 1, is subtracted from `bytesLeft`. If it is more than that, the
/// iterations of outer loops share their elements, which is right as long as
/// they run in order. So they do with `staysWithinData`, if the array would
/// outgrow the data.
Scratch planScratch(unsigned storage, const Loops &loops, const Scop &scop,
                    bool staysWithinData, uint64_t &bytesLeft, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_SCRATCH_H
