#include "Targets/Cgra/HostCode.h"

#include "Analysis/Effects.h"
#include "Build/Kernels.h"
#include "Build/Placeholders.h"
#include "Compatibility.h"
#include "Model/LoopTree.h"
#include "Raise/LowerAffine.h"
#include "Targets/Cgra/MemRefs.h"
#include "Targets/Cgra/Predication.h"

#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace polyperfect;

static SmallVector<Operation *>
listOnHost(Operation *op, function_ref<bool(Operation *)> isWanted) {
  SmallVector<Operation *> found;
  op->walk<WalkOrder::PreOrder>([&](Operation *inner) {
    if (isWanted(inner))
      found.push_back(inner);
    return isPendingKernel(inner) ? WalkResult::skip() : WalkResult::advance();
  });
  return found;
}

SmallVector<Operation *> polyperfect::listHostLoops(Operation *op) {
  return listOnHost(op, isLoop);
}

/// Whether both sides of `op` compute something, and so may end alike.
static bool hasTwoSides(Operation *op) {
  return isa<scf::IfOp>(op) &&
         llvm::all_of(op->getResultTypes(), isPlainData) &&
         llvm::all_of(op->getRegions(), [](Region &side) {
           return !side.empty() && !llvm::hasSingleElement(side.front());
         });
}

/// Gives the first side of `branch` a branch of its own.
static void partSides(RewriterBase &rewriter, scf::IfOp branch) {
  if (branch.getNumResults() == 0)
    return splitSides(rewriter, branch);
  Location location = branch.getLoc();
  rewriter.setInsertionPoint(branch);
  auto unused = llvm::map_to_vector(branch.getResultTypes(), [&](Type type) {
    return buildPlaceholder(rewriter, location, type);
  });
  auto first =
      create<scf::IfOp>(rewriter, location, branch.getResultTypes(),
                        branch.getCondition(), /*withElseRegion=*/true);
  for (Operation &op : llvm::make_early_inc_range(*branch.thenBlock()))
    rewriter.moveOpBefore(&op, first.thenBlock(), first.thenBlock()->end());
  rewriter.setInsertionPointToEnd(first.elseBlock());
  create<scf::YieldOp>(rewriter, location, unused);
  rewriter.setInsertionPointToEnd(branch.thenBlock());
  create<scf::YieldOp>(rewriter, location, first.getResults());
}

/// The block that goes on to the next iteration ends with an addition. So the
/// one that enters `loop` must not.
static void distinguishEntry(RewriterBase &rewriter, Operation *loop) {
  Operation *last = loop->getPrevNode();
  while (last && last->hasTrait<OpTrait::ConstantLike>())
    last = last->getPrevNode();
  auto sum = dyn_cast_if_present<arith::AddIOp>(last);
  if (!sum || !sum.getType().isIntOrIndex())
    return;
  Location location = sum.getLoc();
  rewriter.setInsertionPoint(sum);
  Value zero = create<arith::ConstantOp>(rewriter, location,
                                         rewriter.getZeroAttr(sum.getType()));
  Value negated =
      rewriter.createOrFold<arith::SubIOp>(location, zero, sum.getRhs());
  rewriter.replaceOp(
      sum, create<arith::SubIOp>(rewriter, location, sum.getLhs(), negated));
  if (zero.use_empty())
    rewriter.eraseOp(zero.getDefiningOp());
}

void polyperfect::lowerHostCode(RewriterBase &rewriter, Operation *scope) {
  OpBuilder::InsertionGuard guard(rewriter);
  SmallVector<Operation *> loops = listHostLoops(scope);
  lowerAffineOps(rewriter, scope, loops);
  // Lowering repeats each subscript at each access.
  for (Operation *loop : loops)
    hoistArithmetic(rewriter, cast<LoopLikeOpInterface>(loop));
  DominanceInfo dominance(scope);
  eliminateCommonSubExpressions(rewriter, dominance, scope);
  SmallVector<Operation *> branches = listOnHost(scope, hasTwoSides);
  for (Operation *branch : llvm::reverse(branches))
    partSides(rewriter, cast<scf::IfOp>(branch));
  for (Operation *loop : listHostLoops(scope))
    distinguishEntry(rewriter, loop);
}
