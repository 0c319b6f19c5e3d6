#include "Forms/Forms.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Forms/Select.h"
#include "Model/LoopTree.h"
#include "Model/Scalars.h"
#include "polyhedral/Stages/Carry.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

AffineForOp
polyperfect::findUnwantedIterArgs(ArrayRef<AffineForOp> band,
                                  const PerfectionOptions &options) {
  AffineForOp root = band.front();
  for (AffineForOp loop : band) {
    bool isInnermost = loop == band.back();
    bool wantsMemory = options.carry != Carry::IterArgs &&
                       (options.carry != Carry::Innermost || !isInnermost);
    bool wantsRestart =
        poly::restartsInBody(options) && isInnermost && loop != root;
    for (Value init : loop.getInits())
      if ((wantsMemory && fitsInMemory(init.getType())) ||
          (wantsRestart && isPlainData(init.getType()) &&
           root.isDefinedOutsideOfLoop(init) &&
           !init.getDefiningOp<ub::PoisonOp>()))
        return loop;
  }
  return nullptr;
}

std::optional<Obstacle>
polyperfect::checkCarry(AffineForOp root, const PerfectionOptions &options) {
  if (options.carry == Carry::IterArgs)
    return std::nullopt;
  LoopTree tree(root, /*isBand=*/true, options);
  AffineForOp loop = findUnwantedIterArgs(tree.getLoops(), options);
  if (!loop)
    return std::nullopt;
  return Obstacle{loop.getLoc(), "a value of this loop must stay in iter_args"};
}

SmallVector<AffineForOp> polyperfect::getUnskippedBand(AffineForOp root) {
  SmallVector<AffineForOp> band;
  affine::getPerfectlyNestedLoops(band, root);
  band.erase(llvm::find_if(band, isSkipped), band.end());
  return band;
}

bool polyperfect::applyGuardOp(RewriterBase &rewriter, AffineForOp root,
                               const PerfectionOptions &options) {
  OpBuilder::InsertionGuard guard(rewriter);
  SmallVector<AffineForOp> band = getUnskippedBand(root);
  if (options.guardOp == GuardOp::Scf)
    return convertToScfIfs(rewriter, band.back());
  return options.guardOp == GuardOp::Select &&
         convertToSelects(rewriter, band, options, GuardedStores::Select);
}
