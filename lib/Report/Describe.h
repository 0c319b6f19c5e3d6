#ifndef POLYPERFECT_LIB_REPORT_DESCRIBE_H
#define POLYPERFECT_LIB_REPORT_DESCRIBE_H

#include "Model/NestModel.h"
#include "Report/Report.h"
#include "polyhedral/Plan.h"

namespace polyperfect::report {

/// The name of a value in the printed input; empty if it has none there.
using ValueNamer = llvm::function_ref<std::string(mlir::Value)>;

std::optional<Place> toPlace(mlir::Location location);

/// The members of a nest's report that come from its model and its plan. The IR
/// of `model` must still be there. `path` is that of the report, and empty if
/// only the guards are wanted.
Nest describe(const NestModel &model, const poly::Plan &plan,
              llvm::StringRef path, ValueNamer nameValue);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_DESCRIBE_H
