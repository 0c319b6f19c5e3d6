#include "Targets/Finishing.h"

#include "Analysis/Effects.h"
#include "Backstop.h"
#include "Build/Branches.h"
#include "Forms/Select.h"
#include "Model/LoopTree.h"
#include "polyhedral/Budget.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

NestRequest polyperfect::resolveNest(Operation *root,
                                     const Resolver &resolver) {
  std::vector<WorkItem> worklist = collectWorklist(root, resolver);
  // An unrolled loop is no item.
  return !worklist.empty() && worklist.back().loop == root
             ? worklist.back().request
             : resolver.resolve(root, resolver.getOptionsAround(root));
}

void polyperfect::finishWithinBudget(Operation *root,
                                     const NestRequest &request,
                                     function_ref<void()> rewrite) {
  Location location = root->getLoc();
  poly::Budget budget(request.maxOperations);
  if (std::optional<std::string> reason =
          runWithBackstop(request.maxOperations, rewrite))
    throw Obstacle{location, std::move(*reason)};
}

void polyperfect::convertGuards(RewriterBase &rewriter, ModelledBand &band) {
  GuardOp guardOp = band.request.guardOp;
  if (guardOp == GuardOp::Scf && convertToScfIfs(rewriter, band.loops.back()))
    band.invalidate();
  if (guardOp == GuardOp::Select &&
      convertToSelects(rewriter, band, GuardedStores::Branch))
    withdrawClaims(band.loops.front(), Claim::Independence);
}

void polyperfect::withdrawClaims(Operation *root, Claim claim) {
  root->walk([&](Operation *loop) {
    if (!isLoop(loop))
      return;
    for (NamedAttribute attribute : loop->getDiscardableAttrs())
      if (getClaim(attribute) == claim)
        emitRemark(loop->getLoc(), explainDropping(attribute));
    dropClaims(loop, claim);
  });
}

bool polyperfect::mayGainFromPromise(Operation *root,
                                     const NestRequest &request) {
  if (request.aliasing != Aliasing::Unpromised)
    return false;
  DenseSet<const void *> arguments;
  bool writes = false;
  for (const Effect &effect : collectEffects(root)) {
    if (!effect.memref)
      continue;
    Buffer buffer = findBuffer(effect.memref, /*distinctArgs=*/true);
    if (buffer.origin != poly::Origin::DistinctArgument)
      continue;
    arguments.insert(buffer.identity);
    writes |= effect.writes;
  }
  return writes && arguments.size() > 1;
}

void polyperfect::removeNest(RewriterBase &rewriter, Operation *root,
                             const NestRequest &request) {
  root->walk([&](Operation *op) {
    if (Attribute name = op->getDiscardableAttr(request.nameAttribute))
      emitRemark(op->getLoc())
          << "loop " << name << " removed: its nest has no effect";
  });
  rewriter.eraseOp(root);
}

bool polyperfect::holdsSkippedLoop(Operation *op) {
  return op
      ->walk([](Operation *loop) {
        return isLoop(loop) && isSkipped(loop) ? WalkResult::interrupt()
                                               : WalkResult::advance();
      })
      .wasInterrupted();
}
