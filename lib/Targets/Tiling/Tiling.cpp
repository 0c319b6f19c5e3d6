// Upstream's tiling and coalescing trust a rectangular perfect nest further
// than they should; docs/upstream.md has the cases. Perfection makes such
// nests, so it falls to this pipeline to keep those passes out of trouble.
#include "Driver/PassBase.h"

#include "Compatibility.h"
#include "Forms/Forms.h"
#include "Targets/Finishing.h"
#include "Targets/Tiling/Tileability.h"
#include "polyhedral/Analysis/Footprint.h"

#include "Backstop.h"
#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace polyperfect {
#define GEN_PASS_DEF_PERFECTFORTILING
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The upper bound of `loop` must use no counter.
static bool mayEndBelowZero(AffineForOp loop, const NestRequest &request) {
  IndexReader reader(loop);
  auto ends =
      reader.read(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
  if (!ends)
    return true;
  poly::Parameters parameters(reader.getSymbols().size());
  poly::Prover prover(reader.facts, parameters,
                      request.maxOperations / poly::kMaxDepth + 1);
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
                              const NestRequest &request) {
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
          mayEndBelowZero(loop, request)))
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
                       const NestRequest &request, bool fence,
                       bool &hasAdvised) {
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
          runWithBackstop(request.maxOperations, [&] {
            BandModel model(band, request);
            isTileable = makePermutable(rewriter, model, request);
          }))
    emitWarning(root.getLoc())
        << "the dependences of this nest are unknown: " << *failure;
  if (isTileable)
    return;
  if (!hasAdvised && mayGainFromPromise(root, request)) {
    NestRequest promised = request;
    promised.distinctArgs = true;
    BandModel model(band, promised);
    hasAdvised = isPermutable(model);
    if (hasAdvised)
      emitRemark(root.getLoc())
          << "with the option distinct-args this nest could be tiled; give it "
             "if the arguments never overlap";
  }
  StringRef hazard = "tiling this nest may reverse a dependence";
  if (!fence) {
    emitWarning(root.getLoc())
        << hazard << ", which affine-loop-tile does not always notice";
    return;
  }
  if (!kHasNoInline) {
    emitError(root.getLoc())
        << hazard
        << ", and in this version of MLIR canonicalize would dissolve a fence "
           "around it; pass fence=false to take that risk";
    return;
  }
  emitRemark(root.getLoc()) << hazard
                            << ", so it is put in an scf.execute_region, where "
                               "affine-loop-tile leaves it alone";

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
                           const NestRequest &request) {
  if (!root->getParentOfType<LoopLikeOpInterface>())
    return removeNest(rewriter, root, request);
  while (Operation *last = root.getBody()->getTerminator()->getPrevNode())
    removeNest(rewriter, last, request);
}

namespace {

class TilingTarget : public Target {
public:
  explicit TilingTarget(bool fence) : fence(fence) {}

  poly::Consumer getConsumer() const override {
    return {poly::Consumer::Kind::Tiling};
  }

  void finish(FunctionOpInterface function,
              const Resolver &resolver) const override {
    IRRewriter rewriter(function.getContext());
    for (Operation *loop : findChildLoops(function))
      if (!isa<AffineForOp>(loop) && !isSkipped(loop))
        emitRemark(loop->getLoc())
            << "this '" << loop->getName()
            << "' is no affine.for, so affine-loop-tile leaves it alone";
    bool hasAdvised = false;
    finishNests(rewriter, function, resolver, hasAdvised);
  }

private:
  /// Upstream heeds no `polyperfect.skip`, so a skipped loop counts for
  /// legality, though it is not rewritten.
  void finishNests(RewriterBase &rewriter, Operation *op,
                   const Resolver &resolver, bool &hasAdvised) const {
    for (AffineForOp root : findRoots(op)) {
      if (isSkipped(root))
        continue;
      SmallVector<AffineForOp> band, unskipped = getUnskippedBand(root);
      getPerfectlyNestedLoops(band, root);
      NestRequest request = resolveNest(root, resolver);
      if (isDead(unskipped)) {
        removeDeadBand(rewriter, root, request);
        continue;
      }
      finishWithinBudget(root, request, [&] {
        shieldUpperBounds(rewriter, unskipped, request);
        if (band.size() > 1)
          finishBand(rewriter, band, request, fence, hasAdvised);
        ModelledBand finished(unskipped, request);
        convertGuards(rewriter, finished);
      });
      for (Operation &inner :
           llvm::make_early_inc_range(*unskipped.back().getBody()))
        finishNests(rewriter, &inner, resolver, hasAdvised);
    }
  }

  bool fence;
};

struct TilingPass
    : PerfectionPassBase<polyperfect::impl::PerfectForTilingBase<TilingPass>> {
  explicit TilingPass(const PerfectForTilingOptions &values = {})
      : PerfectionPassBase(values) {
    fence = values.fence;
  }
  TilingPass(const TilingPass &other) : PerfectionPassBase(other) {}

  std::unique_ptr<const Target> makeTarget() const override {
    return std::make_unique<TilingTarget>(fence);
  }

  Option<bool> fence{
      *this, "fence",
      llvm::cl::desc("Hide a nest that may not be tiled in an "
                     "scf.execute_region; if false, only warn of it")};
};

} // namespace

std::unique_ptr<Pass>
polyperfect::createPerfectForTiling(const PerfectForTilingOptions &options) {
  return std::make_unique<TilingPass>(options);
}
