#include "Forms/Accumulators.h"

#include "Analysis/Claims.h"
#include "Analysis/Effects.h"
#include "Forms/BandModel.h"
#include "Raise/ParallelLevels.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Each store of a prologue is compared with all that follows it.
static constexpr unsigned kMaxPrologueSearched = 64;

namespace {

struct Accumulator {
  Operation *start, *update;
  /// Those before `update`.
  SmallVector<Operation *, 1> loads;
};

} // namespace

/// `start` is a store in the block of `loop`, before it.
static std::optional<Accumulator>
matchAccumulator(Operation *start, AffineForOp loop, bool distinctArgs) {
  Value memref = asElementAccess(start)->memref;
  for (Operation *op = start->getNextNode(); op != loop; op = op->getNextNode())
    if (mayTouch(op, memref, distinctArgs))
      return std::nullopt;
  Accumulator found{start, nullptr, {}};
  for (Operation &op : *loop.getBody()) {
    if (!mayTouch(&op, memref, distinctArgs))
      continue;
    if (!haveSameAddress(&op, start))
      return std::nullopt;
    if (asElementAccess(&op)->stored)
      found.update = &op;
    else if (!found.update)
      found.loads.push_back(&op);
  }
  return found.update && !found.loads.empty() ? std::optional(found)
                                              : std::nullopt;
}

static SmallVector<Accumulator, 1>
findAccumulators(AffineForOp loop, const LoopTree &tree, bool distinctArgs) {
  SmallVector<Accumulator, 1> found;
  // An empty loop would leave the element as the prologue set it.
  if (loop == tree.getRoot() || !tree.isLeaf(loop) ||
      !loop.hasConstantBounds() ||
      loop.getConstantLowerBound() >= loop.getConstantUpperBound() ||
      ParallelLevels::isRaised(loop) || claimsIndependence(loop))
    return found;
  Operation *op = loop->getPrevNode();
  for (unsigned count = 0; op && count < kMaxPrologueSearched;
       op = op->getPrevNode(), ++count)
    if (std::optional<ElementAccess> store = asElementAccess(op);
        store && store->stored && isPlainData(store->stored.getType()) &&
        !tree.defines(store->stored))
      if (auto accumulator = matchAccumulator(op, loop, distinctArgs))
        found.push_back(std::move(*accumulator));
  return found;
}

static void carry(RewriterBase &rewriter, AffineForOp loop,
                  ArrayRef<Accumulator> accumulators) {
  auto getStored = [&](Operation *Accumulator::*store) {
    return llvm::map_to_vector(accumulators, [&](const Accumulator &one) {
      return asElementAccess(one.*store)->stored;
    });
  };
  DictionaryAttr attributes = loop->getDiscardableAttrDictionary();
  LoopLikeOpInterface wider = *loop.replaceWithAdditionalYields(
      rewriter, getStored(&Accumulator::start),
      /*replaceInitOperandUsesInLoop=*/false,
      [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
        return getStored(&Accumulator::update);
      });
  wider->setDiscardableAttrs(attributes);
  for (auto [accumulator, held] : llvm::zip_equal(
           accumulators,
           wider.getRegionIterArgs().take_back(accumulators.size()))) {
    rewriter.eraseOp(accumulator.start);
    for (Operation *load : accumulator.loads)
      rewriter.replaceOp(load, held);
  }
}

bool polyperfect::hasAccumulators(const LoopTree &tree, bool distinctArgs) {
  return llvm::any_of(tree.getLoops(), [&](AffineForOp loop) {
    return !findAccumulators(loop, tree, distinctArgs).empty();
  });
}

void polyperfect::carryAccumulators(RewriterBase &rewriter,
                                    const LoopTree &tree, bool distinctArgs) {
  OpBuilder::InsertionGuard guard(rewriter);
  SmallVector<std::pair<AffineForOp, SmallVector<Accumulator, 1>>> found;
  for (AffineForOp loop : tree.getLoops())
    found.emplace_back(loop, findAccumulators(loop, tree, distinctArgs));
  for (auto &[loop, accumulators] : found)
    if (!accumulators.empty())
      carry(rewriter, loop, accumulators);
}
