#ifndef POLYPERFECT_POLYHEDRAL_STAGES_SPLITRANGES_H
#define POLYPERFECT_POLYHEDRAL_STAGES_SPLITRANGES_H

#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Model/Schedule.h"

namespace polyperfect::poly {

/// Index-set splitting. Where an innermost loop stores a row and loads one
/// fixed cell of it, as Floyd and Warshall's algorithm does, the dependence
/// holds at one iteration only. The loop is cut after that iteration, or on
/// both sides of it, if `model` finds that cheaper. The order is kept, so this
/// is always legal. Returns whether a loop was cut.
bool splitRanges(Schedule &schedule, const Request &request, CostModel &model,
                 Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_SPLITRANGES_H
