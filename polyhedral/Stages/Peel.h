#ifndef POLYPERFECT_POLYHEDRAL_STAGES_PEEL_H
#define POLYPERFECT_POLYHEDRAL_STAGES_PEEL_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Request.h"

namespace polyperfect::poly {

/// Gives the first and the last iteration of the loop `root` trees of their
/// own, where a statement starts or ends there and the cost model finds that
/// cheaper. A shifted statement leaves such iterations, and the others then
/// need no test for them. The order is kept, so this is always legal.
///
/// Returns the trees in their order. It is `root` alone if its bounds are not
/// constant, or if the budget of `dependences` is spent. `isExpanded` tells,
/// for each storage, whether it became an array.
std::vector<Node> peel(Node root, const std::vector<bool> &isExpanded,
                       const Request &request, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_PEEL_H
