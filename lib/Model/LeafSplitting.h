#ifndef POLYPERFECT_LIB_MODEL_LEAFSPLITTING_H
#define POLYPERFECT_LIB_MODEL_LEAFSPLITTING_H

#include "Model/StatementSplitting.h"

namespace polyperfect {

/// Cuts `body`, that of an innermost loop, wherever no value passes from the
/// operations before to those after. A schedule can then give the parts
/// different loops. The transfers stay with the last part.
llvm::SmallVector<StatementOps, 1> splitLeaf(const StatementOps &body);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_LEAFSPLITTING_H
