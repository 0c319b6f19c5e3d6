#include "Forms/Forms.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Forms/Select.h"
#include "Model/LoopTree.h"
#include "Model/Scalars.h"
#include "polyhedral/Stages/Carry.h"

#include "Analysis/Claims.h"
#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

AffineForOp polyperfect::findUnwantedIterArgs(ArrayRef<AffineForOp> band,
                                              const NestRequest &request) {
  AffineForOp root = band.front();
  for (AffineForOp loop : band) {
    bool isInnermost = loop == band.back();
    bool wantsMemory = request.carry != Carry::IterArgs &&
                       (request.carry != Carry::Innermost || !isInnermost);
    bool wantsRestart =
        poly::restartsInBody(request) && isInnermost && loop != root;
    for (Value init : loop.getInits())
      if ((wantsMemory && fitsInMemory(init.getType())) ||
          (wantsRestart && isPlainData(init.getType()) &&
           root.isDefinedOutsideOfLoop(init) &&
           !init.getDefiningOp<ub::PoisonOp>()))
        return loop;
  }
  return nullptr;
}

std::optional<Obstacle> polyperfect::checkCarry(AffineForOp root,
                                                const NestRequest &request) {
  if (request.carry == Carry::IterArgs)
    return std::nullopt;
  LoopTree tree(root, /*isBand=*/true, request);
  AffineForOp loop = findUnwantedIterArgs(tree.getLoops(), request);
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
                               const NestRequest &request) {
  OpBuilder::InsertionGuard guard(rewriter);
  ModelledBand band(getUnskippedBand(root), request);
  if (request.guardOp == GuardOp::Scf)
    return convertToScfIfs(rewriter, band.loops.back());
  if (request.guardOp != GuardOp::Select ||
      !convertToSelects(rewriter, band, GuardedStores::Select))
    return false;
  // An access that has left its guard may meet those of other iterations.
  for (AffineForOp loop : band.loops)
    dropClaims(loop, Claim::Independence);
  return true;
}
