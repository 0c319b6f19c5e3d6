// Upstream's tiling and coalescing trust a rectangular perfect nest further
// than they should; docs/upstream.md has the cases. Perfection makes such
// nests, so it falls to this pipeline to keep those passes out of trouble.
#include "Pipelines/Pipelines.h"

#include "Backstop.h"
#include "Compatibility.h"
#include "Forms/Forms.h"
#include "Pipelines/Driver.h"
#include "Pipelines/Tileability.h"
#include "Transforms/OptionsAttribute.h"
#include "polyhedral/Analysis/Footprint.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The upper bound of `loop` must use no counter.
static bool mayEndBelowZero(AffineForOp loop,
                            const PerfectionOptions &options) {
  IndexReader reader(loop);
  auto ends =
      reader.read(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
  if (!ends)
    return true;
  poly::Parameters parameters(reader.getSymbols().size());
  poly::Prover prover(reader.facts, parameters,
                      options.maxOperations / poly::kMaxDepth + 1);
  return !poly::tryToProve(prover, [&] {
    return llvm::all_of(*ends, [&](const poly::Expr &end) {
      return prover.isEmpty(poly::below(end, 0));
    });
  });
}

static AffineMap composeUpperBound(AffineForOp loop) {
  AffineMap map = loop.getUpperBoundMap();
  SmallVector<Value> operands = loop.getUpperBoundOperands();
  fullyComposeAffineMapAndOperands(&map, &operands);
  return map;
}

static bool endsAtBareSymbol(AffineForOp loop) {
  AffineMap map = composeUpperBound(loop);
  return map.getNumResults() > 1 ||
         isa<AffineSymbolExpr, AffineDimExpr>(map.getResult(0));
}

/// Writes each upper bound `n` as `max(n - 1, -1) + 1`. Coalescing multiplies
/// upper bounds and unrolling rounds them down, and from a negative one both
/// make iterations that the nest does not have. Coalescing also divides by the
/// inner ones, and upstream's simplifier confuses `d floordiv s` with `d mod s`
/// if `s` is a bare symbol.
static void shieldUpperBounds(RewriterBase &rewriter,
                              ArrayRef<AffineForOp> band,
                              const PerfectionOptions &options) {
  Operation *anchor = IndexReader(band.front()).getAnchor();
  auto isBeforeAnchor = [&](Value operand) {
    return !anchor->isAncestor(operand.getParentRegion()->getParentOp());
  };
  for (AffineForOp loop : band) {
    AffineMap map = loop.getUpperBoundMap();
    SmallVector<Value> operands = loop.getUpperBoundOperands();
    if (!loop.hasConstantLowerBound() || loop.getConstantLowerBound() != 0 ||
        !llvm::all_of(operands, isBeforeAnchor) ||
        llvm::any_of(map.getResults(), mayDivideByZero) ||
        !((loop != band.front() && endsAtBareSymbol(loop)) ||
          mayEndBelowZero(loop, options)))
      continue;
    rewriter.setInsertionPoint(anchor);
    Location location = loop.getLoc();
    if (map.getNumResults() > 1) {
      operands = {create<AffineMinOp>(rewriter, location, map, operands)};
      map = rewriter.getSymbolIdentityMap();
    }
    // The least index has no predecessor.
    IndexReader reader(loop);
    if (auto end =
            reader.read(map.getResult(0) - 1, map.getNumDims(), operands);
        !end || !reader.getRanges().fits(*end)) {
      operands = {create<AffineMaxOp>(
          rewriter, location,
          map.insertResult(rewriter.getAffineConstantExpr(0), 1), operands)};
      map = rewriter.getSymbolIdentityMap();
    }
    Value last = create<AffineMaxOp>(
        rewriter, location,
        AffineMap::get(
            map.getNumDims(), map.getNumSymbols(),
            {map.getResult(0) - 1, rewriter.getAffineConstantExpr(-1)},
            map.getContext()),
        operands);
    Value end = create<AffineApplyOp>(
        rewriter, location,
        AffineMap::get(0, 1, rewriter.getAffineSymbolExpr(0) + 1), last);
    rewriter.modifyOpInPlace(loop, [&] {
      loop.setUpperBound(end, rewriter.getSymbolIdentityMap());
    });
  }
}

/// Upstream tiles only the nests that stand directly in a function's body.
static void fenceOff(RewriterBase &rewriter, AffineForOp root) {
  rewriter.setInsertionPoint(root);
  auto fence =
      create<scf::ExecuteRegionOp>(rewriter, root.getLoc(), TypeRange());
  // Without this, canonicalization dissolves the region.
  rewriter.modifyOpInPlace(
      fence, [&] { fence->setAttr("no_inline", rewriter.getUnitAttr()); });
  rewriter.createBlock(&fence.getRegion());
  rewriter.moveOpBefore(root, create<scf::YieldOp>(rewriter, root.getLoc()));
}

static void finishBand(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                       const PerfectionOptions &options, bool fence) {
  AffineForOp root = band.front();
  if (llvm::any_of(band,
                   [](AffineForOp loop) { return loop.getNumResults(); })) {
    emitWarning(root.getLoc())
        << "this nest keeps iter_args, so affine-loop-tile will skip it and "
           "affine-loop-coalescing may miscompile it";
    return;
  }
  if (!isa<FunctionOpInterface>(root->getParentOp()))
    return;
  bool isTileable = false;
  if (std::optional<std::string> failure =
          runWithBackstop(options.maxOperations, [&] {
            BandModel model(band, options);
            isTileable = makePermutable(rewriter, model, options);
          }))
    emitWarning(root.getLoc())
        << "the dependences of this nest are unknown: " << *failure;
  if (isTileable)
    return;
  StringRef hazard = "tiling this nest may reverse a dependence";
  if (!fence) {
    emitWarning(root.getLoc())
        << hazard << ", which affine-loop-tile does not always notice";
    return;
  }
  emitRemark(root.getLoc()) << hazard
                            << ", so it is put in an scf.execute_region, where "
                               "affine-loop-tile leaves it alone";
  if (!kHasNoInline)
    emitWarning(root.getLoc()) << "in this version of MLIR, canonicalize "
                                  "dissolves that region: tile first";
  fenceOff(rewriter, root);
}

/// Coalescing a band that never runs would divide by the constant 0.
static bool isDead(ArrayRef<AffineForOp> band) {
  return AffineForOp(band.front()).getNumResults() == 0 &&
         llvm::any_of(band, [](AffineForOp loop) {
           AffineMap end = composeUpperBound(loop);
           return loop.hasConstantLowerBound() && end.isSingleConstant() &&
                  end.getSingleConstantResult() <= loop.getConstantLowerBound();
         });
}

/// A sibling stays as one empty loop. Without it, a fork that was kept could
/// become an imperfect chain.
static void removeDeadBand(RewriterBase &rewriter, AffineForOp root,
                           const PerfectionOptions &options) {
  if (!root->getParentOfType<LoopLikeOpInterface>())
    return removeNest(rewriter, root, options);
  while (Operation *last = root.getBody()->getTerminator()->getPrevNode())
    removeNest(rewriter, last, options);
}

/// Upstream heeds no `polyperfect.skip`, so a skipped loop counts for legality,
/// though it is not rewritten.
static void finishNests(RewriterBase &rewriter, Operation *op,
                        const PerfectionOptions &options, bool fence) {
  for (AffineForOp root : findRoots(op)) {
    if (isSkipped(root))
      continue;
    SmallVector<AffineForOp> band, unskipped = getUnskippedBand(root);
    getPerfectlyNestedLoops(band, root);
    PerfectionOptions own = getOptionsOf(root, options);
    if (isDead(unskipped)) {
      removeDeadBand(rewriter, root, own);
      continue;
    }
    applyDenials(root, own);
    shieldUpperBounds(rewriter, unskipped, own);
    if (band.size() > 1)
      finishBand(rewriter, band, own, fence);
    convertGuards(rewriter, unskipped, own);
    for (Operation &inner :
         llvm::make_early_inc_range(*unskipped.back().getBody()))
      finishNests(rewriter, &inner, own, fence);
  }
}

void polyperfect::finishForTiling(FunctionOpInterface function,
                                  const PerfectionOptions &options,
                                  bool fence) {
  IRRewriter rewriter(function.getContext());
  finishNests(rewriter, function, options, fence);
}
