#ifndef POLYPERFECT_POLYHEDRAL_STAGES_PREVIEW_H
#define POLYPERFECT_POLYHEDRAL_STAGES_PREVIEW_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// The perfect nest that the later stages would make of the loop `tree`, for
/// the cost model. It has no guards, and must not be emitted. `isExpanded`
/// tells, for each storage, whether it became an array. Throws what those
/// stages throw.
PerfectNest previewNest(Node tree, const std::vector<bool> &isExpanded,
                        const Request &request, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_PREVIEW_H
