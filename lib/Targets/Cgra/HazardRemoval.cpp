// Forms are tried on copies of the nest, which stand right before it.
#include "Targets/Cgra/HazardRemoval.h"

#include "Targets/Cgra/Forwarding.h"
#include "Targets/Cgra/MemoryHazards.h"
#include "Targets/Cgra/Padding.h"
#include "Targets/Cgra/Predication.h"
#include "Targets/Cgra/Routing.h"
#include "polyhedral/Cost/Waste.h"

#include "mlir/Dialect/Affine/LoopUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The first is nearly always enough.
static constexpr unsigned kMaxPaddings = 6;

using Band = SmallVector<AffineForOp>;

static Band copyBand(RewriterBase &rewriter, AffineForOp root) {
  rewriter.setInsertionPoint(root);
  Band band;
  getPerfectlyNestedLoops(band, cast<AffineForOp>(rewriter.clone(*root)));
  return band;
}

/// A lone loop may have gained results.
static void adopt(RewriterBase &rewriter, Band &band, Band copy) {
  rewriter.replaceOp(band.front(), copy.front().getResults().take_front(
                                       band.front().getNumResults()));
  band = std::move(copy);
}

static void forwardIfCheaper(RewriterBase &rewriter, Band &band,
                             HazardAnalysis &analysis,
                             const NestRequest &request) {
  Band copy = copyBand(rewriter, band.front());
  if (forwardStores(rewriter, copy, request) &&
      findNestedMerges(copy.back()).empty()) {
    hoistGuardedLoads(rewriter, copy.back());
    HazardAnalysis forwarded(copy, request);
    if (!forwarded.getDoubt() &&
        forwarded.estimatePaddedRow() <= analysis.estimatePaddedRow()) {
      analysis = std::move(forwarded);
      return adopt(rewriter, band, std::move(copy));
    }
  }
  rewriter.eraseOp(copy.front());
}

/// Pads `band` enough and finishes it. Returns the padding, or nothing if none
/// is enough.
static std::optional<poly::Padding>
padUntilSafe(RewriterBase &rewriter, Band &band, poly::Padding padding,
             const NestRequest &request,
             function_ref<void(ArrayRef<AffineForOp>)> finish) {
  unsigned leastPerRow = padding.perRow;
  for (unsigned attempt = 0; attempt < kMaxPaddings; ++attempt) {
    Band copy = copyBand(rewriter, band.front());
    if (failed(pad(rewriter, copy, padding))) {
      rewriter.eraseOp(copy.front());
      return std::nullopt;
    }
    finish(copy);
    HazardAnalysis left(copy, request);
    if (!left.hasHazards() || left.getDoubt()) {
      adopt(rewriter, band, std::move(copy));
      return padding;
    }
    rewriter.eraseOp(copy.front());

    // Longer rows are cheap, so they are tried before each larger factor.
    poly::Padding more = left.choosePadding();
    if (!padding.isNeeded()) {
      padding = more;
      leastPerRow = more.perRow;
    } else if (padding.perRow == leastPerRow && band.size() > 1) {
      padding.perRow += std::max(more.perRow, 2U);
    } else {
      padding = {padding.factor + 1, leastPerRow};
    }
  }
  return std::nullopt;
}

AffineForOp polyperfect::removeMemoryHazards(
    RewriterBase &rewriter, AffineForOp root, const NestRequest &request,
    function_ref<void(ArrayRef<AffineForOp>)> finish) {
  Operation *before = root->getPrevNode();
  Band band;
  getPerfectlyNestedLoops(band, root);
  HazardAnalysis analysis(band, request);
  if (analysis.hasHazards())
    forwardIfCheaper(rewriter, band, analysis, request);
  std::optional<poly::Padding> padding =
      padUntilSafe(rewriter, band, analysis.choosePadding(), request, finish);
  if (!padding)
    finish(band);
  else if (double growth = analysis.estimateGrowth(*padding);
           growth > poly::kToleratedGrowth)
    emitWarning(band.front().getLoc())
        << "padding makes this nest run " << poly::formatFactor(growth)
        << " times as many iterations, to keep a dependence through memory; "
           "memory-hazards=warn names it and adds none";

  // What was computed for the copies that are gone.
  for (Operation *op = band.front()->getPrevNode(); op != before;) {
    Operation *current = std::exchange(op, op->getPrevNode());
    if (isOpTriviallyDead(current))
      rewriter.eraseOp(current);
  }
  return band.front();
}
