#ifndef POLYPERFECT_LIB_COST_DATAPATHS_H
#define POLYPERFECT_LIB_COST_DATAPATHS_H

#include "Model/NestModel.h"

namespace polyperfect {

/// Sets the `datapath` of each statement of `model`, for the cost model.
/// Constants fold into their users, and so take no room.
void readDatapaths(NestModel &model);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COST_DATAPATHS_H
