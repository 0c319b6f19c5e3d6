#ifndef POLYPERFECT_POLYHEDRAL_STAGES_LAYOUT_H
#define POLYPERFECT_POLYHEDRAL_STAGES_LAYOUT_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/Band.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

struct LayoutChanges {
  bool hasMoved = false, hasPadded = false;
};

/// If the guard strategy searches, changes `band` in two ways, wherever that
/// saves a constraint in the nest that it will become:
///
/// - A prologue moves to the last iteration of the loops below it, or an
///   epilogue to the first, if it passes nothing that it conflicts with. The
///   two then share a test.
/// - A loop that may be empty gets one more iteration at its start or its end.
///   The statements there are then the `else` of those inside the loop.
///
/// `hasInputLoops` is as for `makeHull`. The search has a budget of its own.
LayoutChanges chooseLayout(Band &band, const Request &request,
                           bool hasInputLoops, Dependences &dependences,
                           const Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_LAYOUT_H
