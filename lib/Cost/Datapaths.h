#ifndef POLYPERFECT_LIB_COST_DATAPATHS_H
#define POLYPERFECT_LIB_COST_DATAPATHS_H

#include "Model/NestModel.h"

namespace polyperfect {

/// The operations that `op` becomes: without those in its regions, and without
/// the subscripts of an access, which change with the schedule. With `hoists`,
/// what uses no dimension is taken to be computed before the nest.
unsigned countOperations(mlir::Operation *op, bool hoists);

poly::Unit findUnit(mlir::Operation *op);

/// Sets the `datapath` of each statement of `model`, for the cost model.
/// Constants fold into their users, and so take no room.
void readDatapaths(NestModel &model);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COST_DATAPATHS_H
