#include "Driver/PlanNest.h"

#include "Backstop.h"
#include "Cost/Datapaths.h"
#include "Cost/NestCost.h"
#include "Forms/Forms.h"
#include "Model/EqualCode.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static bool isPlainBound(AffineMap map, ValueRange operands,
                         const LoopTree &tree) {
  return map.isSingleConstant() ||
         (map.getNumResults() == 1 && isa<AffineSymbolExpr>(map.getResult(0)) &&
          !tree.defines(operands.front()));
}

bool polyperfect::hasForm(const LoopTree &tree, const NestRequest &request) {
  if (request.keepsForks)
    return true;
  if (!tree.isPerfect())
    return false;
  // Other loops show their form only once they are raised.
  if (!tree.isAffine())
    return request.bounds == Bounds::Keep &&
           (request.carry == Carry::IterArgs ||
            llvm::all_of(tree.getLevels(), [](Operation *loop) {
              return isParallelLoop(loop) || loop->getNumResults() == 0;
            }));
  auto conforms = [&](AffineForOp loop) {
    bool isNormal = loop.hasConstantLowerBound() &&
                    loop.getConstantLowerBound() == 0 && loop.getStep() == 1;
    return (request.bounds != Bounds::Normalized || isNormal) &&
           isPlainBound(loop.getLowerBoundMap(), loop.getLowerBoundOperands(),
                        tree) &&
           isPlainBound(loop.getUpperBoundMap(), loop.getUpperBoundOperands(),
                        tree);
  };
  // The iterations of a parallel loop cannot share a cell.
  return (request.bounds == Bounds::Keep ||
          llvm::all_of(tree.getLoops(), conforms)) &&
         (llvm::any_of(tree.getLevels(), ParallelLevels::isRaised) ||
          !findUnwantedIterArgs(tree.getLoops(), request));
}

bool polyperfect::needsPlan(const LoopTree &tree, const NestRequest &request) {
  // isl's scheduler finds no other order for one loop around one statement.
  return !hasForm(tree, request) || request.hasOrder<poly::GivenOrder>() ||
         request.hasOrder<poly::SearchedOrder>() ||
         (request.reorders() &&
          (tree.getLevels().size() > 1 || !tree.isAffine()));
}

PlannedNest polyperfect::planNest(const AffineNest &nest, const LoopTree &tree,
                                  const NestRequest &request,
                                  poly::PlanCache &plans) {
  bool isSearched = request.hasOrder<poly::SearchedOrder>();
  // A given schedule names the statements that were exported.
  bool promotesCells = isSearched || (request.guards.usesMaySet() &&
                                      !request.hasOrder<poly::GivenOrder>());
  auto read = buildModel(tree, request, {promotesCells, isSearched});
  if (auto *obstacle = std::get_if<Obstacle>(&read))
    throw Obstacle(std::move(*obstacle));
  PlannedNest planned{std::get<NestModel>(std::move(read))};
  nest.describe(planned.model);
  if (request.guards.searches())
    numberEqualCode(planned.model);
  if (weighsChoices(tree, request))
    readDatapaths(planned.model);
  if (std::optional<std::string> reason =
          runWithBackstop(request.maxOperations, [&] {
            planned.plan = plans.get(planned.model.scop, request);
          }))
    throw Obstacle{tree.getRoot().getLoc(), std::move(*reason)};
  const poly::Plan &plan = *planned.plan;
  if (isSearched && !request.keepsForks && !plan.refusal &&
      plan.notes.empty() && !plan.hasNewOrder() && request.tileSizes.empty() &&
      hasForm(tree, request))
    planned.plan = nullptr;
  return planned;
}
