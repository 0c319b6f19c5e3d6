#ifndef POLYPERFECT_POLYHEDRAL_STAGES_RELAX_H
#define POLYPERFECT_POLYHEDRAL_STAGES_RELAX_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

/// For each statement of `band`, whether it changes nothing to run it in every
/// iteration of the loops below it, besides the one in which it must run.
///
/// A prologue may run again if nothing after it writes what it reads or writes:
/// it then stores what is there already. An epilogue may run early if nothing
/// before it reads what it writes: its last run overwrites the others. Neither
/// may read what it writes itself, or be able to trap on other data. Nor does
/// an epilogue run ahead of what may not return.
std::vector<bool> findIdempotent(const Band &band, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_RELAX_H
