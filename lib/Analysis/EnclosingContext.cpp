#include "Analysis/EnclosingContext.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

#include "Analysis/Effects.h"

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

Interval polyperfect::findTripCounts(Operation *loop) try {
  Interval span, any{0, Interval::kNone};
  int64_t step = 1;
  if (auto own = dyn_cast<affine::AffineForOp>(loop)) {
    IndexReader reader(loop);
    poly::Scop around;
    if (!own.hasConstantBounds())
      readEnclosingContext(loop, reader, around);
    poly::Loop range = readRange(own, reader);
    if (range.lower.empty() || range.upper.empty())
      return any;
    span = {Interval::kNone, Interval::kNone};
    for (const poly::Expr &upper : range.upper)
      for (const poly::Expr &lower : range.lower)
        span = span.min(reader.getRanges().of(upper - lower));
    step = range.step;
  } else if (auto own = dyn_cast<scf::ForOp>(loop)) {
    auto rangeOf = [&](Value value) {
      return inferRange(value, loop->hasAttr("unsignedCmp"),
                        getIndexWidth(loop));
    };
    span = rangeOf(own.getUpperBound()) + rangeOf(own.getLowerBound()) * -1;
    step = getConstantIntValue(own.getStep()).value_or(0);
  }
  return step > 0 && span.isBounded()
             ? ((span * -1).floorDiv(step) * -1).max({0, 0})
             : any;
} catch (const poly::Overflow &) {
  return {0, Interval::kNone};
}
