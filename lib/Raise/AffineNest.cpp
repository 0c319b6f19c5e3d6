#include "Raise/AffineNest.h"

#include "Raise/IdleLoops.h"
#include "Raise/LowerAffine.h"

using namespace mlir;
using namespace polyperfect;

AffineNest::AffineNest(RewriterBase &rewriter, const LoopTree &input,
                       const NestRequest &request, bool needsDraft)
    : affineOnly(request), root(input.getLevels().front()) {
  affineOnly.loops = LoopKinds::Affine;
  if (input.isAffine() && !needsDraft)
    return;
  draft.emplace(rewriter, root);
  raised = raiseLoops(rewriter, draft->getScope(), input, request);
  root = draft->getLoops().front();
  if (!request.flatten && !request.hasOrder<poly::GivenOrder>() &&
      !input.isPerfect())
    shortenIdleLoops(rewriter, readTree());
}

void AffineNest::describe(NestModel &model) const {
  // A flat loop computes its bounds wherever it needs them.
  if (!draft || affineOnly.flatten)
    return;
  raised.parallel.describe(model);
  findNonAffineParameters(model, draft->getScope());
}
