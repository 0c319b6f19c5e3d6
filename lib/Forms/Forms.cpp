#include "Forms/Forms.h"

#include "Forms/Branches.h"
#include "Forms/Carry.h"
#include "Forms/Select.h"

#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace polyperfect;

FormsResult polyperfect::applyForms(RewriterBase &rewriter,
                                    affine::AffineForOp root,
                                    const PerfectionOptions &options) {
  OpBuilder::InsertionGuard guard(rewriter);
  FormsResult result{root, false, std::nullopt};
  if (options.carry != Carry::IterArgs)
    result = carryInMemory(rewriter, root, options);

  SmallVector<affine::AffineForOp> band;
  affine::getPerfectlyNestedLoops(band, result.root);
  if (options.guardOp == GuardOp::Scf)
    result.changed |= convertToScfIfs(rewriter, band.back());
  else if (options.guardOp == GuardOp::Select)
    result.changed |=
        convertToSelects(rewriter, band, options, GuardedStores::Select);
  return result;
}
