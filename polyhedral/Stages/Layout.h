#ifndef POLYPERFECT_POLYHEDRAL_STAGES_LAYOUT_H
#define POLYPERFECT_POLYHEDRAL_STAGES_LAYOUT_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/Band.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

struct LayoutChanges {
  bool hasMoved = false, hasPadded = false;
  /// These are left to the caller: for `makeHull`, and `mergeEqualBlocks`.
  bool isTight = false, merges = false;
};

/// If the guard strategy searches, chooses among these changes to `band`
/// those that make the guards of its nest cheaper, or else the nest smaller:
///
/// - A prologue moves to the last iteration of the loops below it, or an
///   epilogue to the first, if it passes nothing that it conflicts with. The
///   two then share a test.
/// - A loop that may be empty gets one more iteration at its start or its end.
///   The statements there are then the `else` of those inside the loop.
/// - A loop is widened only as far as its orphans need.
/// - Blocks with the same code become one.
///
/// `hasInputLoops` is as for `makeHull`. The search has a budget of its own.
LayoutChanges chooseLayout(Band &band, const Request &request,
                           bool hasInputLoops, Dependences &dependences,
                           const Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_LAYOUT_H
