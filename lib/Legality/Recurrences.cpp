#include "Legality/Recurrences.h"

#include "Compatibility.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Returns the position at which `inner` continues the argument of `outer`.
static std::optional<unsigned>
findContinuation(AffineForOp outer, unsigned position, AffineForOp inner) {
  Value argument = outer.getRegionIterArgs()[position];
  auto result = dyn_cast<OpResult>(outer.getYieldedValues()[position]);
  if (!argument.hasOneUse() || !result || result.getOwner() != inner ||
      inner.getInits()[result.getResultNumber()] != argument)
    return std::nullopt;
  return result.getResultNumber();
}

SmallVector<Recurrence>
polyperfect::findRecurrences(MutableArrayRef<AffineForOp> band) {
  SmallVector<Recurrence> recurrences;
  DenseSet<std::pair<unsigned, unsigned>> continuations;
  for (unsigned top = 0; top < band.size(); ++top) {
    for (unsigned first = 0; first < band[top].getNumResults(); ++first) {
      if (continuations.contains({top, first}))
        continue;
      Recurrence &recurrence =
          recurrences.emplace_back(Recurrence{top, {first}});
      for (unsigned level = top + 1; level < band.size(); ++level) {
        std::optional<unsigned> next = findContinuation(
            band[level - 1], recurrence.positions.back(), band[level]);
        if (!next)
          break;
        recurrence.positions.push_back(*next);
        continuations.insert({level, *next});
      }
    }
  }
  return recurrences;
}

AffineForOp polyperfect::keepIterArgs(RewriterBase &rewriter, AffineForOp loop,
                                      ArrayRef<unsigned> kept) {
  if (kept.size() == loop.getNumResults())
    return loop;
  SmallVector<Value> inits;
  for (unsigned position : kept)
    inits.push_back(loop.getInits()[position]);
  rewriter.setInsertionPoint(loop);
  auto fresh =
      create<AffineForOp>(rewriter, loop.getLoc(), loop.getLowerBoundOperands(),
                          loop.getLowerBoundMap(), loop.getUpperBoundOperands(),
                          loop.getUpperBoundMap(), loop.getStepAsInt(), inits,
                          [](OpBuilder &, Location, Value, ValueRange) {});
  rewriter.modifyOpInPlace(fresh, [&] {
    fresh->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    fresh.getInductionVar().setLoc(loop.getInductionVar().getLoc());
  });
  SmallVector<Value> arguments(loop.getBody()->getNumArguments(),
                               fresh.getInductionVar());
  for (auto [index, position] : llvm::enumerate(kept)) {
    arguments[position + 1] = fresh.getRegionIterArgs()[index];
    rewriter.replaceAllUsesWith(loop.getResult(position),
                                fresh.getResult(index));
  }
  rewriter.mergeBlocks(loop.getBody(), fresh.getBody(), arguments);
  rewriter.eraseOp(loop);
  return fresh;
}
