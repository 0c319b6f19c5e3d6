#include "Emit/UnitLoops.h"

#include "Analysis/EnclosingContext.h"
#include "Build/Indices.h"
#include "Compatibility.h"
#include "Emit/Directives.h"
#include "Model/LoopTree.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// Most loops fail this test, which is much quicker than reading their bounds:
/// some upper bound is at most one step from the only lower bound.
static bool endsAfterOneStep(AffineForOp loop) {
  AffineMap lower = loop.getLowerBoundMap(), upper = loop.getUpperBoundMap();
  if (lower.getNumResults() > 1)
    return false;
  if (!lower.isConstant())
    return llvm::all_of(loop.getLowerBoundOperands(), [&](Value operand) {
      return llvm::is_contained(loop.getUpperBoundOperands(), operand);
    });
  return llvm::any_of(upper.getResults(), [&](AffineExpr bound) {
    auto end = dyn_cast<AffineConstantExpr>(bound);
    return end &&
           Interval{1, loop.getStepAsInt()}.contains(
               Interval{end.getValue(), end.getValue()} +
               Interval{-1, -1} *
                   cast<AffineConstantExpr>(lower.getResult(0)).getValue());
  });
}

bool polyperfect::isUnitLoop(Operation *loop) {
  auto affineLoop = dyn_cast<AffineForOp>(loop);
  return (!affineLoop || endsAfterOneStep(affineLoop)) &&
         llvm::all_of(loop->getDiscardableAttrs(),
                      [](NamedAttribute own) {
                        return own.getName().strref().starts_with(kLevelTag);
                      }) &&
         findTripCounts(loop) == Interval{1, 1};
}

void polyperfect::inlineUnitLoop(RewriterBase &rewriter, AffineForOp loop) {
  Operation *yield = loop.getBody()->getTerminator();
  SmallVector<Value> arguments = {loop.getInductionVar()};
  llvm::append_range(arguments, loop.getInits());
  rewriter.inlineBlockBefore(loop.getBody(), loop, arguments);
  rewriter.replaceOp(loop, yield->getOperands());
  rewriter.eraseOp(yield);
}

/// Folds the constants among the operands of `op` into its affine maps.
static void foldConstantOperands(RewriterBase &rewriter, Operation *op) {
  auto fold = [](AffineMap map, ValueRange operands) {
    BoundMap bound{map, operands};
    canonicalizeMapAndOperands(&bound.map, &bound.operands);
    bound.map = reassociate(bound.map);
    return bound;
  };
  auto foldAccess = [&](auto access) {
    auto [map, operands] = fold(access.getMap(), access.getMapOperands());
    // MLIR simplifies semi-affine maps less reliably.
    if (!llvm::all_of(access.getMap().getResults(),
                      std::mem_fn(&AffineExpr::isPureAffine)))
      return;
    access.setMap(map);
    access.getIndicesMutable().assign(operands);
  };
  rewriter.modifyOpInPlace(op, [&] {
    if (auto load = dyn_cast<AffineLoadOp>(op))
      foldAccess(load);
    if (auto store = dyn_cast<AffineStoreOp>(op))
      foldAccess(store);
    auto loop = dyn_cast<AffineForOp>(op);
    if (!loop)
      return;
    BoundMap lower =
        fold(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
    BoundMap upper =
        fold(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
    loop.setLowerBound(lower.operands, lower.map);
    loop.setUpperBound(upper.operands, upper.map);
  });
}

/// Replaces the counter of the unit `loop` by its lower bound, which is
/// computed in the body of `innermost`. Fails if a loop on the way needs it.
static bool replaceCounter(RewriterBase &rewriter, AffineForOp loop,
                           AffineForOp innermost) {
  Value counter = loop.getInductionVar();
  AffineMap map = loop.getLowerBoundMap();
  if (counter.use_empty())
    return true;
  if (map.getNumInputs() == 1 &&
      isa<AffineDimExpr, AffineSymbolExpr>(map.getResult(0))) {
    rewriter.replaceAllUsesWith(counter, loop.getLowerBoundOperands().front());
    return true;
  }
  llvm::SmallSetVector<Operation *, 8> users(counter.user_begin(),
                                             counter.user_end());
  // Between the loops, only a bound can take it, and only as a constant.
  for (Operation *user : users)
    if (!innermost->isProperAncestor(user) &&
        (!map.isConstant() || !isa<AffineForOp>(user) ||
         llvm::is_contained(cast<AffineForOp>(user).getInits(), counter)))
      return false;
  rewriter.setInsertionPointToStart(innermost.getBody());
  Value start =
      map.isConstant()
          ? Value(create<arith::ConstantIndexOp>(
                rewriter, loop.getLoc(), map.getConstantResults().front()))
          : Value(create<AffineApplyOp>(rewriter, loop.getLoc(), map,
                                        loop.getLowerBoundOperands()));
  rewriter.replaceAllUsesWith(counter, start);
  if (map.isConstant())
    for (Operation *user : users)
      foldConstantOperands(rewriter, user);
  if (start.use_empty())
    rewriter.eraseOp(start.getDefiningOp());
  return true;
}

/// Whether the nest with the `innermost` loop must keep a loop. A CGRA runs
/// nothing else, and the loops around or inside it might not stay perfect.
static bool mustStayLoop(AffineForOp innermost, const NestRequest &request) {
  return request.isForCgra() ||
         (!request.keepsForks &&
          (innermost->getParentOfType<LoopLikeOpInterface>() ||
           !findChildLoops(innermost).empty()));
}

/// Adds the outermost loops that are left of `root` to `left`.
static unsigned removeUnitLoopsFrom(RewriterBase &rewriter, AffineForOp root,
                                    const NestRequest &request,
                                    SmallVectorImpl<AffineForOp> &left) {
  auto asLevel = [&](Operation *op, AffineForOp parent) {
    auto loop = dyn_cast<AffineForOp>(op);
    return loop && !isExempt(loop, request) && !isPipelined(parent, request)
               ? loop
               : nullptr;
  };
  SmallVector<AffineForOp> band = {root}, inner;
  while (llvm::hasNItems(*band.back().getBody(), 2)) {
    AffineForOp next = asLevel(&band.back().getBody()->front(), band.back());
    if (!next)
      break;
    band.push_back(next);
  }
  unsigned numRemoved = 0;
  if (request.keepsForks)
    for (Operation *child : findChildLoops(band.back()))
      if (AffineForOp loop = asLevel(child, band.back()))
        numRemoved += removeUnitLoopsFrom(rewriter, loop, request, inner);
  root = nullptr;
  for (AffineForOp loop : band) {
    if (isUnitLoop(loop) &&
        (root || loop != band.back() || !mustStayLoop(loop, request)) &&
        replaceCounter(rewriter, loop, band.back())) {
      inlineUnitLoop(rewriter, loop);
      ++numRemoved;
    } else if (!root) {
      root = loop;
    }
  }
  llvm::append_range(left, root ? ArrayRef(root) : ArrayRef(inner));
  return numRemoved;
}

unsigned polyperfect::removeUnitLoops(RewriterBase &rewriter,
                                      SmallVectorImpl<AffineForOp> &roots,
                                      const NestRequest &request) {
  OpBuilder::InsertionGuard guard(rewriter);
  unsigned numRemoved = 0;
  SmallVector<AffineForOp> left;
  for (AffineForOp root : roots)
    numRemoved += removeUnitLoopsFrom(rewriter, root, request, left);
  roots.assign(left);
  return numRemoved;
}
