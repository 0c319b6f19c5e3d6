#include "Targets/Cgra/FinishNest.h"

#include "Analysis/Speculation.h"
#include "Build/Branches.h"
#include "Build/Indices.h"
#include "Targets/Cgra/Contract.h"
#include "Targets/Cgra/HazardRemoval.h"
#include "Targets/Cgra/JoinedValues.h"
#include "Targets/Cgra/MemRefs.h"
#include "Targets/Cgra/MemoryHazards.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Cgra/Routing.h"
#include "Targets/Cgra/Sharing.h"
#include "Targets/Cgra/Slowdown.h"
#include "Targets/Cgra/Substitutes.h"
#include "Targets/Finishing.h"

#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The back end parses our text, and the order of a sum decides how long it
/// takes. So the padding must be planned for the sums as they will be read.
static void reassociateMaps(RewriterBase &rewriter, AffineForOp loop) {
  loop.walk([&](Operation *op) {
    if (!isa<AffineApplyOp, AffineLoadOp, AffineStoreOp>(op))
      return;
    AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
    if (llvm::all_of(map.getResults(), std::mem_fn(&AffineExpr::isPureAffine)))
      rewriter.modifyOpInPlace(op, [&] {
        op->setAttr("map", AffineMapAttr::get(reassociate(map)));
      });
  });
}

/// Makes the last changes to a form of a nest: points 3, 9 and 11.
static void predicateBand(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                          const NestRequest &request) {
  if (request.guardOp != GuardOp::Affine)
    convertToScfIfs(rewriter, band.back());
  splitEqualSides(rewriter, band.back());
  closeRecurrences(rewriter, band);
  separateMerges(rewriter, band.back());
  tieToCounter(rewriter, band);
  hoistArithmetic(rewriter, band.front());
  refreshConditions(rewriter, band.back());
  anchorShortcuts(rewriter, band.back());
  separateInits(rewriter, band);
  reassociateMaps(rewriter, band.back());
}

/// Leaves each value of the body of `band` to be computed once.
static void simplifyBody(RewriterBase &rewriter, ModelledBand &band) {
  AffineForOp loop = band.loops.back();
  hoistGuardedLoads(rewriter, loop);
  shareOperations(rewriter, loop, band.request.distinctArgs);
  if (simplifyJoinedValues(rewriter, band.loops, band.request))
    shareOperations(rewriter, loop, band.request.distinctArgs);
  foldBody(rewriter, loop);
}

bool polyperfect::finishCgraNest(RewriterBase &rewriter, ModelledBand &band) {
  const NestRequest &request = band.request;
  AffineForOp root = band.loops.front();
  // It would give the back end a kernel without a counter.
  if (isOpTriviallyDead(root) && !mayNotReturn(root) &&
      llvm::none_of(collectEffects(root), std::mem_fn(&Effect::writes))) {
    removeNest(rewriter, root, request);
    return true;
  }
  for (Claim claim : {Claim::Independence, Claim::TripCount, Claim::Timing})
    withdrawClaims(root, claim);
  hoistMemRefs(rewriter, root);
  raiseScalarScratch(rewriter, root);

  // The guards.
  bool isPipeline = isOnePipeline(band.loops);
  SlowdownCheck slowdown(band);
  if (isPipeline && request.guardOp == GuardOp::Select)
    unifySubscripts(rewriter, band);
  convertGuards(rewriter, band);

  // The operations.
  hoistArithmetic(rewriter, root);
  substituteOperations(rewriter, root);
  band.invalidate();
  if (!isPipeline) {
    // What was hoisted may have stood between two loops.
    band.loops.clear();
    getPerfectlyNestedLoops(band.loops, root);
    return checkCgraContract(band, {});
  }
  simplifyBody(rewriter, band);

  // The order of the accesses.
  bool orders = !hasTooManyAccesses(band.loops.back());
  bool removes = orders && request.removesHazards();
  SmallVector<UnorderedPair> unordered;
  if (orders) {
    unordered =
        removes ? orderAccesses(rewriter, band) : findUnorderedPairs(band);
    sinkGuardedLoads(rewriter, band);
  }

  // The predicates.
  if (removes) {
    removeMemoryHazards(rewriter, band, [&](ArrayRef<AffineForOp> form) {
      predicateBand(rewriter, form, request);
    });
    slowdown.verify(band);
  } else {
    predicateBand(rewriter, band.loops, request);
    band.invalidate();
  }
  return checkCgraContract(band, unordered);
}
