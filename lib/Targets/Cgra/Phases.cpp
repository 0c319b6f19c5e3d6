#include "Targets/Cgra/Phases.h"

#include "Analysis/Effects.h"
#include "Analysis/Speculation.h"
#include "Build/Scratch.h"
#include "Compatibility.h"
#include "Targets/Cgra/LoweredBody.h"
#include "Targets/Cgra/Padding.h"
#include "Targets/Cgra/Predication.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

/// The position in `accesses` at which each phase starts. A phase takes the
/// loads in front of its first store, unless they must come before that.
static SmallVector<size_t> chooseStarts(ArrayRef<Operation *> accesses,
                                        ArrayRef<AccessPair> pairs) {
  // For each access, the position after the last one that it must follow.
  DenseMap<Operation *, size_t> earliest;
  for (auto [first, second] : pairs)
    earliest[second] = std::max<size_t>(
        earliest[second], llvm::find(accesses, first) - accesses.begin() + 1);
  SmallVector<size_t> starts{0};
  size_t afterStore = 0;
  for (auto [position, access] : llvm::enumerate(accesses)) {
    if (earliest[access] > starts.back())
      starts.push_back(std::max(earliest[access], afterStore));
    if (access->getNumResults() == 0)
      afterStore = position + 1;
  }
  return starts;
}

/// Erases `op` and all that follows it in `guard`. The branches around it yield
/// poison in place of what is gone.
static void eraseFrom(RewriterBase &rewriter, Operation *op, AffineIfOp guard,
                      AffineForOp root) {
  SmallVector<Operation *> later;
  guard->walk<WalkOrder::PreOrder>([&](Operation *next) {
    if ((next != op && later.empty()) ||
        next->hasTrait<OpTrait::IsTerminator>())
      return WalkResult::advance();
    later.push_back(next);
    return WalkResult::skip();
  });
  rewriter.setInsertionPoint(root);
  for (Operation *next : llvm::reverse(later)) {
    for (Value result : next->getResults())
      if (!result.use_empty())
        rewriter.replaceAllUsesWith(
            result,
            create<ub::PoisonOp>(rewriter, next->getLoc(), result.getType()));
    rewriter.eraseOp(next);
  }
}

/// The test of `guard`, which holds in the first of some iterations, for the
/// one that comes `phase` after it.
static IntegerSet shiftTest(AffineIfOp guard, int64_t phase) {
  IntegerSet set = guard.getIntegerSet();
  return IntegerSet::get(set.getNumDims(), set.getNumSymbols(),
                         set.getConstraint(0) - phase, /*eqFlags=*/true);
}

/// Copies the code under `guard` in front of it, for `phase` and without
/// results.
static AffineIfOp copyForPhase(RewriterBase &rewriter, AffineIfOp guard,
                               unsigned phase) {
  rewriter.setInsertionPoint(guard);
  auto copy =
      create<AffineIfOp>(rewriter, guard.getLoc(), shiftTest(guard, phase),
                         guard.getOperands(), /*withElseRegion=*/false);
  rewriter.setInsertionPointToStart(copy.getThenBlock());
  IRMapping mapping;
  for (Operation &op : guard.getThenBlock()->without_terminator())
    rewriter.clone(op, mapping);
  return copy;
}

static ScratchCell addCell(RewriterBase &rewriter, AffineForOp root,
                           Type type) {
  rewriter.setInsertionPoint(root);
  ScratchCell cell = allocateCell(rewriter, root, type);
  rewriter.setInsertionPointAfter(root);
  if (cell.buffer.getDefiningOp<memref::AllocOp>())
    freeScratch(rewriter, cell.buffer);
  return cell;
}

/// Erases what no phase needs, with the cells that nothing loads.
static void eraseUnused(RewriterBase &rewriter, AffineForOp loop,
                        ArrayRef<ScratchCell> cells) {
  // The address of a load may need the cell of an earlier one.
  for (const ScratchCell &cell : llvm::reverse(cells)) {
    eraseDeadOperations(rewriter, loop);
    if (!cell.buffer ||
        llvm::any_of(cell.buffer.getUsers(), llvm::IsaPred<AffineLoadOp>))
      continue;
    for (Operation *user : llvm::to_vector(cell.buffer.getUsers()))
      rewriter.eraseOp(user);
    rewriter.eraseOp(cell.buffer.getDefiningOp());
  }
  eraseDeadOperations(rewriter, loop);
}

LogicalResult polyperfect::splitIntoPhases(RewriterBase &rewriter,
                                           SmallVectorImpl<AffineForOp> &band,
                                           ArrayRef<AccessPair> pairs) {
  AffineForOp root = band.front();
  auto isPlainAccess = [](const Effect &effect) {
    return asElementAccess(effect.op) &&
           llvm::all_of(effect.op->getResultTypes(), isPlainData);
  };
  SmallVector<size_t> starts = chooseStarts(listAccesses(band.back()), pairs);
  unsigned numPhases = starts.size();
  if (!isa<FunctionOpInterface>(root->getParentOp()) || mayNotReturn(root) ||
      !llvm::all_of(collectEffects(root), isPlainAccess) ||
      failed(pad(rewriter, band, {numPhases, 0})))
    return failure();

  AffineIfOp last = *band.back().getOps<AffineIfOp>().begin();
  SmallVector<ScratchCell> cells(listAccesses(last).size());
  for (auto [phase, start] : llvm::enumerate(starts)) {
    bool isLast = phase + 1 == numPhases;
    AffineIfOp guard = isLast ? last : copyForPhase(rewriter, last, phase);
    SmallVector<Operation *> accesses = listAccesses(guard);
    if (isLast) {
      rewriter.modifyOpInPlace(
          last, [&] { last.setIntegerSet(shiftTest(last, numPhases - 1)); });
    } else {
      eraseFrom(rewriter, accesses[starts[phase + 1]], guard, root);
      accesses.truncate(starts[phase + 1]);
    }
    for (auto [position, access] : llvm::enumerate(accesses)) {
      ScratchCell &cell = cells[position];
      bool loads = access->getNumResults() > 0;
      if (position < start && loads) {
        cell.replace(rewriter, access);
      } else if (position < start) {
        rewriter.eraseOp(access);
      } else if (loads && !isLast) {
        cell = addCell(rewriter, root, access->getResultTypes()[0]);
        rewriter.setInsertionPointAfter(access);
        cell.store(rewriter, access->getLoc(), access->getResult(0));
      }
    }
  }
  eraseUnused(rewriter, band.back(), cells);
  emitWarning(root.getLoc())
      << "each iteration of this nest is split into " << numPhases
      << ", to keep the order of accesses that may touch one cell; "
         "memory-hazards=warn names them and splits none";
  return success();
}
