#include "Cost/NestCost.h"

#include "Backstop.h"
#include "Cost/Datapaths.h"
#include "polyhedral/Budget.h"
#include "polyhedral/Cost/CostModel.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace polyperfect;

bool polyperfect::weighsChoices(const LoopTree &tree,
                                const NestRequest &request) {
  auto isLeaf = [&](Operation *loop) { return tree.isLeaf(loop); };
  return !request.hasOrder<poly::OriginalOrder>() ||
         (request.siblings == Siblings::Auto &&
          (!request.tileSizes.empty() ||
           llvm::count_if(tree.getLevels(), isLeaf) > 1));
}

/// As "argument 2", "@table" or "the buffer of line 7".
static std::string nameBuffer(Value buffer) {
  if (auto argument = dyn_cast_if_present<BlockArgument>(buffer);
      argument && isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return "argument " + std::to_string(argument.getArgNumber());
  if (auto global =
          buffer ? buffer.getDefiningOp<memref::GetGlobalOp>() : nullptr)
    return "@" + global.getName().str();
  auto place =
      buffer ? buffer.getLoc()->findInstanceOf<FileLineColLoc>() : nullptr;
  return place ? "the value of line " + std::to_string(place.getLine())
               : "a local buffer";
}

static poly::Estimates withNames(poly::Estimates estimates,
                                 const NestModel &model) {
  for (std::optional<poly::Cost> *cost : {&estimates.before, &estimates.after})
    if (*cost)
      if (poly::Bottleneck &own = (*cost)->bottleneck; own.storage)
        own.name = nameBuffer(model.storageValues[*own.storage]);
  return estimates;
}

poly::Estimates polyperfect::estimatePlan(NestModel &model,
                                          const poly::Plan &plan,
                                          const NestRequest &request) {
  readDatapaths(model);
  poly::Budget apart(request.maxOperations);
  poly::Estimates estimates;
  if (runWithBackstop(request.maxOperations, [&] {
        estimates.before = poly::estimateInput(model.scop, request);
        if (!plan.refusal)
          estimates.after =
              poly::estimateNests(model.scop, plan.nests, plan.expansions,
                                  plan.parameters, request);
      }))
    return {};
  return withNames(std::move(estimates), model);
}

static poly::Estimates estimateTree(const LoopTree &tree,
                                    const NestRequest &request, bool flattens) {
  auto read = buildModel(tree, request);
  auto *model = std::get_if<NestModel>(&read);
  if (!model)
    return {};
  readDatapaths(*model);
  poly::Budget apart(request.maxOperations);
  poly::Estimates estimates;
  if (runWithBackstop(request.maxOperations, [&] {
        estimates.before = poly::estimateInput(model->scop, request);
        estimates.after = flattens
                              ? poly::estimateFlattened(model->scop, request)
                              : estimates.before;
      }))
    return {};
  return withNames(std::move(estimates), *model);
}

poly::Estimates polyperfect::estimateUnchanged(const LoopTree &tree,
                                               const NestRequest &request) {
  return estimateTree(tree, request, /*flattens=*/false);
}

poly::Estimates polyperfect::estimateFlattening(const LoopTree &tree,
                                                const NestRequest &request) {
  return estimateTree(tree, request, tree.getLevels().size() > 1);
}

std::optional<std::string>
polyperfect::describeEstimates(const poly::Estimates &estimates) {
  if (!estimates.before || !estimates.after)
    return std::nullopt;
  return "before: " + poly::describe(*estimates.before) +
         "; after: " + poly::describe(*estimates.after);
}
