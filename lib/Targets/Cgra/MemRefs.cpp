#include "Targets/Cgra/MemRefs.h"

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"
#include "Build/Branches.h"
#include "Build/Scratch.h"
#include "Compatibility.h"
#include "Model/LocalBuffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static void lowerCopy(RewriterBase &rewriter, memref::CopyOp copy) {
  auto type = dyn_cast<MemRefType>(copy.getSource().getType());
  if (!type || !isa<MemRefType>(copy.getTarget().getType()))
    return;
  Location location = copy.getLoc();
  rewriter.setInsertionPoint(copy);
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      rewriter, location,
      memref::getMixedSizes(rewriter, location, copy.getSource()));
  if (!llvm::all_of(sizes, [](Value size) { return isValidSymbol(size); }))
    return;
  SmallVector<Value> counters;
  for (Value size : sizes) {
    auto loop = create<AffineForOp>(rewriter, location, ValueRange(),
                                    rewriter.getConstantAffineMap(0), size,
                                    rewriter.getSymbolIdentityMap());
    counters.push_back(loop.getInductionVar());
    rewriter.setInsertionPointToStart(loop.getBody());
  }
  Value element =
      create<AffineLoadOp>(rewriter, location, copy.getSource(), counters);
  create<AffineStoreOp>(rewriter, location, element, copy.getTarget(),
                        counters);
  rewriter.eraseOp(copy);
}

/// The subscripts into the source of `view` of the element that `access` names,
/// if they are affine.
static std::optional<ScratchCell> composeAffinely(const ElementAccess &access,
                                                  memref::SubViewOp view) {
  auto isDim = [](Value value) { return isValidDim(value); };
  if (!view.getStrides().empty() || !llvm::all_of(view.getOffsets(), isDim) ||
      !llvm::all_of(access.operands, isDim))
    return std::nullopt;
  MLIRContext *context = view.getContext();
  unsigned numDims = access.map.getNumDims();
  ArrayRef<AffineExpr> inView = access.map.getResults();
  SmallVector<AffineExpr> subscripts;
  llvm::SmallBitVector dropped = view.getDroppedDims();
  for (auto [dimension, offset] : llvm::enumerate(view.getStaticOffsets())) {
    AffineExpr subscript = ShapedType::isDynamic(offset)
                               ? getAffineDimExpr(numDims++, context)
                               : getAffineConstantExpr(offset, context);
    if (!dropped.test(dimension)) {
      subscript = subscript + inView.front() * view.getStaticStride(dimension);
      inView = inView.drop_front();
    }
    subscripts.push_back(subscript);
  }
  ScratchCell cell{
      view.getSource(),
      AffineMap::get(numDims, access.map.getNumSymbols(), subscripts, context),
      access.operands};
  cell.operands.insert(cell.operands.begin() + access.map.getNumDims(),
                       view.getOffsets().begin(), view.getOffsets().end());
  return cell;
}

static SmallVector<Value> computeSubscripts(OpBuilder &builder,
                                            Location location,
                                            const ElementAccess &access,
                                            memref::SubViewOp view) {
  SmallVector<Value> subscripts = getValueOrCreateConstantIndexOp(
      builder, location, view.getMixedOffsets());
  SmallVector<OpFoldResult> strides = view.getMixedStrides();
  llvm::SmallBitVector dropped = view.getDroppedDims();
  unsigned position = 0;
  for (auto [dimension, subscript] : llvm::enumerate(subscripts)) {
    if (dropped.test(dimension))
      continue;
    Value index =
        buildIndex(builder, location, access.map.getResult(position++),
                   access.map.getNumDims(), access.operands);
    if (!isConstantIntValue(strides[dimension], 1))
      index = create<arith::MulIOp>(builder, location, index,
                                    getValueOrCreateConstantIndexOp(
                                        builder, location, strides[dimension]));
    subscript = create<arith::AddIOp>(builder, location, subscript, index);
  }
  return subscripts;
}

static void bypass(RewriterBase &rewriter, Operation *op,
                   const ElementAccess &access, memref::SubViewOp view) {
  // An affine access could not keep the alignment of another.
  if (std::optional<ScratchCell> cell = composeAffinely(access, view);
      cell && !op->hasAttr("alignment"))
    return cell->replace(rewriter, op);
  rewriter.setInsertionPoint(op);
  Location location = op->getLoc();
  SmallVector<Value> subscripts =
      computeSubscripts(rewriter, location, access, view);
  Operation *direct =
      access.stored ? create<memref::StoreOp>(rewriter, location, access.stored,
                                              view.getSource(), subscripts)
                          .getOperation()
                    : create<memref::LoadOp>(rewriter, location,
                                             view.getSource(), subscripts);
  copyAlignment(direct, op);
  rewriter.replaceOp(op, direct);
}

/// Makes the users of `op`, a subview or a cast, use its source if they can.
static void bypassView(RewriterBase &rewriter, Operation *op) {
  Value result = op->getResult(0), source = op->getOperand(0);
  auto view = dyn_cast<memref::SubViewOp>(op);
  for (Operation *user :
       llvm::SetVector<Operation *>(op->user_begin(), op->user_end())) {
    std::optional<ElementAccess> access = asElementAccess(user);
    if (auto dim = dyn_cast<memref::DimOp>(user)) {
      std::optional<int64_t> index = dim.getConstantIndex();
      auto type = dyn_cast<MemRefType>(result.getType());
      if (!view) {
        rewriter.modifyOpInPlace(dim, [&] { dim->setOperand(0, source); });
      } else if (index && *index >= 0 && *index < type.getRank()) {
        SmallVector<OpFoldResult> sizes;
        for (auto [dimension, size] : llvm::enumerate(view.getMixedSizes()))
          if (!view.getDroppedDims().test(dimension))
            sizes.push_back(size);
        rewriter.setInsertionPoint(dim);
        rewriter.replaceOp(dim, getValueOrCreateConstantIndexOp(
                                    rewriter, dim.getLoc(), sizes[*index]));
      }
    } else if (!access || access->memref != result ||
               access->stored == result) {
      continue;
    } else if (view) {
      bypass(rewriter, user, *access, view);
    } else if (isa<MemRefType>(source.getType())) {
      rewriter.modifyOpInPlace(
          user, [&] { user->replaceUsesOfWith(result, source); });
    }
  }
  if (op->use_empty())
    rewriter.eraseOp(op);
}

void polyperfect::lowerCopiesAndViews(RewriterBase &rewriter,
                                      AffineForOp root) {
  root->walk([&](memref::CopyOp copy) { lowerCopy(rewriter, copy); });
  SmallVector<Operation *> views;
  root->walk([&](Operation *op) {
    if (isa<memref::SubViewOp, memref::CastOp>(op))
      views.push_back(op);
  });
  // Last first, so that a view of a view hands its users on.
  for (Operation *view : llvm::reverse(views))
    bypassView(rewriter, view);
}

/// Whether the regions between `op` and `root` may use values from outside.
static bool seesOutside(Operation *op, Operation *root) {
  while ((op = op->getParentOp()) != root)
    if (!isSequentialControl(op) && !isa<AffineParallelOp>(op))
      return false;
  return true;
}

/// Moves `op` in front of `root`, after what it needs, if all of that is total
/// and does not vary. Returns whether `op` is now outside.
static bool hoistInvariant(RewriterBase &rewriter, Operation *op,
                           LoopLikeOpInterface root,
                           DenseSet<Operation *> &varying) {
  if (!root->isAncestor(op))
    return true;
  auto isOutside = [&](Value operand) {
    return root.isDefinedOutsideOfLoop(operand) ||
           operand.getDefiningOp<arith::ConstantOp>() ||
           (operand.getDefiningOp() &&
            hoistInvariant(rewriter, operand.getDefiningOp(), root, varying));
  };
  if (varying.contains(op) || !seesOutside(op, root) ||
      !isSafeToHoist(op, root) || !llvm::all_of(op->getOperands(), isOutside)) {
    varying.insert(op);
    return false;
  }
  rewriter.moveOpBefore(op, root);
  // A constant in the body is an immediate; outside, it would be an input.
  rewriter.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands())
    if (!root.isDefinedOutsideOfLoop(operand.get()))
      rewriter.modifyOpInPlace(op, [&] {
        operand.set(
            rewriter.clone(*operand.get().getDefiningOp())->getResult(0));
      });
  return true;
}

void polyperfect::hoistArithmetic(RewriterBase &rewriter,
                                  LoopLikeOpInterface root) {
  SmallVector<Operation *> candidates;
  root->walk([&](Operation *op) {
    if (op != root && llvm::all_of(op->getResultTypes(), isPlainData) &&
        !isa<arith::ConstantOp>(op))
      candidates.push_back(op);
  });
  DenseSet<Operation *> varying;
  for (Operation *op : candidates)
    hoistInvariant(rewriter, op, root, varying);
}

static void hoistAllocation(RewriterBase &rewriter, Operation *allocation,
                            AffineForOp root, double &stackBytes) {
  // One buffer cannot serve iterations that run at the same time.
  for (Operation *op = allocation->getParentOp(); op != root;
       op = op->getParentOp())
    if (!isa<AffineForOp, scf::ForOp>(op) && !isBranch(op))
      return;
  SmallVector<Operation *> frees(llvm::make_filter_range(
      allocation->getUsers(), llvm::IsaPred<memref::DeallocOp>));
  if (frees.size() > 1 || !isSmallAllocation(allocation))
    return;
  rewriter.setInsertionPoint(root);
  Value buffer = allocation->getResult(0);
  auto alloca = dyn_cast<memref::AllocaOp>(allocation);
  if (alloca ? !fitsOnStack(alloca, root, stackBytes) : frees.empty()) {
    buffer = alloca ? allocateLike(rewriter, alloca, {})
                    : allocateScratch(rewriter, buffer.getLoc(),
                                      cast<MemRefType>(buffer.getType()));
    rewriter.replaceOp(allocation, buffer);
    rewriter.setInsertionPointAfter(root);
    return freeScratch(rewriter, buffer);
  }
  rewriter.moveOpBefore(allocation, root);
  if (!frees.empty())
    rewriter.moveOpAfter(frees.front(), root);
}

static bool isFixedScratch(Operation *op) {
  return op->getNumOperands() == 0 && op->getNumResults() == 1 &&
         isPlainScratch(op->getResult(0));
}

void polyperfect::hoistHeapScratch(RewriterBase &rewriter, AffineForOp root) {
  SmallVector<Operation *> allocations;
  root->walk([&](memref::AllocOp alloc) { allocations.push_back(alloc); });
  double stackBytes = 0;
  for (Operation *op : llvm::make_filter_range(allocations, isFixedScratch))
    hoistAllocation(rewriter, op, root, stackBytes);
}

void polyperfect::hoistMemRefs(RewriterBase &rewriter, AffineForOp root) {
  SmallVector<Operation *> candidates;
  root->walk([&](Operation *op) {
    if (touchesMemRef(op) && !asElementAccess(op))
      candidates.push_back(op);
  });
  DenseSet<Operation *> varying;
  double stackBytes = 0;
  for (Operation *op : candidates) {
    if (!root->isAncestor(op))
      continue;
    if (isFixedScratch(op))
      hoistAllocation(rewriter, op, root, stackBytes);
    else
      hoistInvariant(rewriter, op, root, varying);
  }
}

bool polyperfect::touchesMemRef(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
}

void polyperfect::raiseScalarScratch(RewriterBase &rewriter, Operation *root) {
  llvm::SetVector<Value> scalars;
  root->walk([&](Operation *op) {
    if (std::optional<ElementAccess> access = asElementAccess(op))
      if (access->map.getNumResults() == 0)
        scalars.insert(access->memref);
  });
  for (Value scalar : scalars) {
    auto type = cast<MemRefType>(scalar.getType());
    if (!isPlainScratch(scalar) || !type.getLayout().isIdentity())
      continue;
    rewriter.modifyOpInPlace(scalar.getDefiningOp(), [&] {
      scalar.setType(MemRefType::get({1}, type.getElementType(), AffineMap(),
                                     type.getMemorySpace()));
    });
    ScratchCell cell{scalar, rewriter.getConstantAffineMap(0), {}};
    for (Operation *user : llvm::to_vector(scalar.getUsers()))
      if (!isa<memref::DeallocOp>(user))
        cell.replace(rewriter, user);
  }
}
