#ifndef POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
#define POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H

#include "polyhedral/Guards/Strategies.h"
#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Proposes a guard for each block of `perfect`, and sets the body and the log.
/// `checkGuards` has the last word. A search or a strategy from outside has a
/// quota of its own.
void deriveGuards(PerfectNest &perfect, const Scop &scop,
                  const Request &request, Prover &prover);

/// What the guards of a layout will cost, for a search among layouts.
struct GuardQuote {
  /// By `guard-cost`. Area includes the bounds, so that moving an adder there
  /// gains nothing.
  double cost;
  unsigned constraints;
};

/// Leaves out the exhaustive searches, and has no quota but that of `prover`.
GuardQuote quoteGuards(PerfectNest perfect, const Scop &scop,
                       const Request &request, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_GUARDS_GUARDS_H
