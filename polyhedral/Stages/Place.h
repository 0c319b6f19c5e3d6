#ifndef POLYPERFECT_POLYHEDRAL_STAGES_PLACE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_PLACE_H

#include "polyhedral/Analysis/Dependences.h"

namespace polyperfect::poly {

/// Decides which statements of the loop `root` need neither a first iteration
/// nor a carried value, and sets their `placement`:
///
/// - Pure code is repeated. Its operands do not change while its results live.
/// - A load is repeated if its address depends only on repeated values, and
///   nothing in the same iteration of its loop writes the cell.
/// - A recurrence starts on entry if its first value is at hand there.
///
/// `isExpanded` tells, for each storage, whether it became an array.
void place(Node &root, const std::vector<bool> &isExpanded,
           Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_PLACE_H
