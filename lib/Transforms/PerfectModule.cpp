#include "Transforms/PerfectModule.h"

#include "Transforms/Diagnostics.h"

#include "mlir/IR/Threading.h"

using namespace mlir;
using namespace polyperfect;

/// Records hold their plans, so only so many are kept at a time.
static constexpr size_t kFunctionsPerBatch = 64;

LogicalResult polyperfect::perfectModule(Operation *op,
                                         const PerfectionOptions &options,
                                         poly::PlanCache &plans,
                                         bool &hasChanged) {
  if (std::optional<std::string> conflict = findConflict(options))
    return emitError(op->getLoc(), *conflict);
  SmallVector<FunctionOpInterface> functions;
  op->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    functions.push_back(function);
    return WalkResult::skip();
  });
  // Others may share values with their surroundings, and so with each other.
  bool areIsolated = llvm::all_of(functions, [](Operation *function) {
    return function->hasTrait<OpTrait::IsIsolatedFromAbove>();
  });
  size_t batchSize = areIsolated ? kFunctionsPerBatch : 1;

  bool hasFailed = false;
  for (size_t first = 0; first < functions.size(); first += batchSize) {
    std::vector<FunctionRecord> records(
        std::min(batchSize, functions.size() - first));
    parallelFor(op->getContext(), 0, records.size(), [&](size_t k) {
      records[k] = perfectFunction(functions[first + k], options, plans);
    });
    for (const FunctionRecord &record : records) {
      diagnose(record);
      hasFailed |= record.hasFailed();
      hasChanged |= record.hasChanged();
    }
  }
  return failure(hasFailed);
}
