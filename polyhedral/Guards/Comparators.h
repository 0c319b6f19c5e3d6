#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_COMPARATORS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_COMPARATORS_H

#include "polyhedral/Guards/Circuit.h"
#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

/// Gives the blocks of `perfect` guards that take little area together. They
/// must have right guards already; the body is left to the caller.
///
/// A comparator costs the same however many guards use it. So the choice is a
/// weighted set cover: for each block and each point at which it must not run,
/// some test must tell that point from all at which it must. The candidates are
/// the constraints of the guards, the domains and the hull, each also as an
/// equality and without its constant. If the search `isWide`, they include each
/// comparison of two variables.
///
/// Call this through `trySearch`.
void chooseComparators(PerfectNest &perfect, Circuit &circuit, bool isWide,
                       Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_COMPARATORS_H
