#include "Analysis/EnclosingContext.h"

using namespace mlir;
using namespace polyperfect;

static std::vector<poly::Expr> readSide(AffineMap map, ValueRange operands,
                                        IndexReader &reader) {
  return reader.read(map, operands).value_or(std::vector<poly::Expr>());
}

poly::Loop polyperfect::readRange(affine::AffineForOp loop,
                                  IndexReader &reader) {
  return {
      readSide(loop.getLowerBoundMap(), loop.getLowerBoundOperands(), reader),
      readSide(loop.getUpperBoundMap(), loop.getUpperBoundOperands(), reader),
      loop.getStepAsInt()};
}

SmallVector<Value> polyperfect::readEnclosingContext(Operation *root,
                                                     IndexReader &reader,
                                                     poly::Scop &scop) {
  SmallVector<Region *> regions;
  for (Operation *op = root; op != reader.getAnchor(); op = op->getParentOp())
    regions.push_back(op->getParentRegion());

  SmallVector<Value> counters;
  auto add = [&](Value counter, poly::Loop range) {
    reader.enter(counter, range);
    counters.push_back(counter);
    scop.enclosing.push_back(std::move(range));
  };
  for (Region *region : llvm::reverse(regions)) {
    Operation *op = region->getParentOp();
    if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
      add(loop.getInductionVar(), readRange(loop, reader));
    } else if (auto band = dyn_cast<affine::AffineParallelOp>(op)) {
      for (auto [k, counter] : llvm::enumerate(band.getIVs()))
        add(counter, {readSide(band.getLowerBoundMap(k),
                               band.getLowerBoundsOperands(), reader),
                      readSide(band.getUpperBoundMap(k),
                               band.getUpperBoundsOperands(), reader),
                      band.getSteps()[k]});
    } else if (std::optional<poly::Clause> test = reader.readBranch(*region)) {
      scop.context.add(*test);
    }
  }
  return counters;
}
