#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_PRINTC_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_PRINTC_H

#include "polyhedral/Standalone/PerfectTree.h"

namespace polyperfect::poly {

/// One C statement that runs `plan`, after the macros that it needs. An
/// instance of `S` is `S(i, ...);`, as in the code that isl generates. A
/// comment on the first line gives the parameters for which nothing overflows.
/// Throws `Refusal` if there are none, or if a statement has no name that C can
/// call.
std::string printC(const TreeModel &model, const TreePlan &plan);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_PRINTC_H
