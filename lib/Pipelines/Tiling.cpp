// Upstream's tiling and coalescing trust a rectangular perfect nest further
// than they should; docs/composition.md has the cases. Perfection makes such
// nests, so it falls to this pipeline to keep those passes out of trouble.
#include "Pipelines/Pipelines.h"

#include "Compatibility.h"
#include "Forms/BandAccesses.h"
#include "Forms/Scratch.h"
#include "Model/LoopTree.h"
#include "Pipelines/Driver.h"

#include "mlir/Dialect/Affine/LoopUtils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static bool mayEndBelowZero(ArrayRef<AffineForOp> band, AffineForOp loop,
                            const PerfectionOptions &options) {
  BandDomains domains(band, options.maxOperations);
  auto ends = domains.getReader().read(loop.getUpperBoundMap(),
                                       loop.getUpperBoundOperands());
  return !ends || !BandDomains::prove([&] {
    return llvm::all_of(*ends, [&](const poly::Expr &end) {
      return domains.toSet(poly::below(end, 0)).is_empty();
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
  Operation *anchor = AffineReader(band.front()).getAnchor();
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
          mayEndBelowZero(band, loop, options)))
      continue;
    rewriter.setInsertionPoint(anchor);
    Location location = loop.getLoc();
    if (map.getNumResults() > 1) {
      operands = {create<AffineMinOp>(rewriter, location, map, operands)};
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

/// Whether `memref` is scratch of one element that only `root` reads.
static bool isLocalCell(Value memref, AffineForOp root) {
  if (!isPlainScratch(memref) || !root.isDefinedOutsideOfLoop(memref))
    return false;
  auto type = cast<MemRefType>(memref.getType());
  return type.hasStaticShape() && type.getNumElements() == 1 &&
         llvm::all_of(memref.getUsers(), [&](Operation *user) {
           return user->getNumResults() == 0 || root->isAncestor(user);
         });
}

static void expandCell(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                       Value memref, unsigned depth) {
  ScratchCell cell =
      allocateScratch(rewriter, band, depth,
                      cast<MemRefType>(memref.getType()).getElementType());
  for (Operation *user : llvm::to_vector(memref.getUsers()))
    if (band.front()->isAncestor(user) && asElementAccess(user))
      cell.replace(rewriter, user);
    else
      rewriter.eraseOp(user);
  rewriter.eraseOp(memref.getDefiningOp());
}

/// Returns whether every tiling of `band` is legal. Where only the reuse of
/// scalar cells stands in the way, it first turns those into arrays.
static bool makePermutable(RewriterBase &rewriter, ArrayRef<AffineForOp> band,
                           const PerfectionOptions &options) {
  BandAccesses accesses(band, options);
  if (accesses.isPermutable())
    return true;
  llvm::SetVector<Value> cells;
  for (const Access &access : accesses.getAll())
    if (access.isElement && isLocalCell(access.memref, band.front()))
      cells.insert(access.memref);
  DenseMap<Value, unsigned> depths;
  for (Value cell : cells)
    for (unsigned depth = 1;
         depth < band.size() && accesses.isPrivate(cell, depth); ++depth)
      depths[cell] = depth;
  if (depths.empty() || !accesses.isPermutable(depths))
    return false;
  for (Value cell : cells)
    if (unsigned depth = depths.lookup(cell))
      expandCell(rewriter, band, cell, depth);
  return BandAccesses(band, options).isPermutable();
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
  if (!isa<FunctionOpInterface>(root->getParentOp()) ||
      makePermutable(rewriter, band, options))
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

void polyperfect::finishForTiling(FunctionOpInterface function,
                                  const PerfectionOptions &options,
                                  bool fence) {
  IRRewriter rewriter(function.getContext());
  SmallVector<AffineForOp> roots = findRoots(function);
  for (size_t next = 0; next < roots.size(); ++next) {
    if (holdsSkippedLoop(roots[next]))
      continue;
    SmallVector<AffineForOp> band;
    getPerfectlyNestedLoops(band, roots[next]);
    if (isDead(band)) {
      rewriter.eraseOp(band.front());
      continue;
    }
    PerfectionOptions own = getOptionsOf(band.front(), options);
    shieldUpperBounds(rewriter, band, own);
    if (band.size() > 1)
      finishBand(rewriter, band, own, fence);
    convertGuards(rewriter, band, own);
    for (Operation &inner : *band.back().getBody())
      llvm::append_range(roots, findRoots(&inner));
  }
}
