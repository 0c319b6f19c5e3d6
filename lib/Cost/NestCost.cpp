#include "Cost/NestCost.h"

#include "Backstop.h"
#include "Compatibility.h"
#include "Cost/Datapaths.h"
#include "polyhedral/Analysis/CostModel.h"

using namespace mlir;
using namespace polyperfect;

bool polyperfect::weighsChoices(const LoopTree &tree,
                                const PerfectionOptions &options) {
  auto isLeaf = [&](Operation *loop) { return tree.isLeaf(loop); };
  return options.schedule != "original" ||
         (options.siblings == Siblings::Auto &&
          (!options.tileSizes.empty() ||
           llvm::count_if(tree.getLevels(), isLeaf) > 1));
}

bool polyperfect::wantsEstimates(const PerfectionOptions &options,
                                 MLIRContext *context) {
  return !options.report.empty() || takesAnalysisRemarks(context);
}

poly::Estimates polyperfect::estimatePlan(NestModel &model,
                                          const poly::Plan &plan,
                                          const PerfectionOptions &options) {
  readDatapaths(model);
  poly::Estimates estimates{poly::estimateInput(model.scop, options)};
  if (!plan.refusal)
    estimates.after = poly::estimateNests(
        model.scop, plan.nests, plan.expansions, plan.parameters, options);
  return estimates;
}

poly::Estimates
polyperfect::estimateUnchanged(const LoopTree &tree,
                               const PerfectionOptions &options) {
  auto read = buildModel(tree, options.distinctArgs);
  auto *model = std::get_if<NestModel>(&read);
  if (!model)
    return {};
  readDatapaths(*model);
  std::optional<poly::Cost> cost;
  if (runWithBackstop(options.maxOperations, [&] {
        cost = poly::estimateInput(model->scop, options);
      }))
    return {};
  return {cost, cost};
}

std::optional<std::string>
polyperfect::describeEstimates(const poly::Estimates &estimates) {
  if (!estimates.before || !estimates.after)
    return std::nullopt;
  return "before: " + poly::describe(*estimates.before) +
         "; after: " + poly::describe(*estimates.after);
}
