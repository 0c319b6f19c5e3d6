// Upstream's EmitC writes `index` as `size_t`, which has no sign, and cannot
// write poison, heap buffers or an `index` that a region yields. Perfect nests
// have all of these: a shifted loop starts below zero, and a guard on a step
// takes the remainder of a difference.
#include "polyperfect/Passes.h"

#include "Build/Scratch.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

namespace polyperfect {
#define GEN_PASS_DEF_PREPAREFOREMITC
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace mlir;
using namespace polyperfect;

/// Makes `use` an `i64`, if it is an `index`.
static void widenOperand(OpOperand &use) {
  if (!use.get().getType().isIndex())
    return;
  OpBuilder builder(use.getOwner());
  use.set(builder.createOrFold<arith::IndexCastOp>(
      use.getOwner()->getLoc(), builder.getI64Type(), use.get()));
}

/// Makes `value` an `i64`, if it is an `index`. Its users still get an `index`.
static void widenValue(Value value) {
  Type index = value.getType();
  if (!index.isIndex())
    return;
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  value.setType(builder.getI64Type());
  auto cast = create<arith::IndexCastOp>(builder, value.getLoc(), index, value);
  value.replaceAllUsesExcept(cast, cast);
}

/// Widens the results of `op`, an `scf.for` or an `scf.if`, and what it yields.
static void widenResults(Operation *op) {
  llvm::for_each(op->getResults(), widenValue);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::for_each(block.getTerminator()->getOpOperands(), widenOperand);
}

static void widenLoop(scf::ForOp loop) {
  widenResults(loop);
  llvm::for_each(loop.getInitArgsMutable(), widenOperand);
  llvm::for_each(loop.getRegionIterArgs(), widenValue);
  auto isNatural = [](Value bound) {
    return getConstantIntValue(bound).value_or(-1) >= 0;
  };
  if (loop->hasAttr("unsignedCmp") ||
      (isNatural(loop.getLowerBound()) && isNatural(loop.getUpperBound())))
    return;
  llvm::for_each(loop->getOpOperands().take_front(loop.getNumControlOperands()),
                 widenOperand);
  widenValue(loop.getInductionVar());
}

static void replaceByZero(ub::PoisonOp poison) {
  OpBuilder builder(poison);
  if (!poison.getType().isSignlessIntOrIndexOrFloat())
    return;
  poison->replaceAllUsesWith(create<arith::ConstantOp>(
      builder, poison.getLoc(), builder.getZeroAttr(poison.getType())));
  poison.erase();
}

/// A local array of C lives to the end of its block, and so does every use of
/// plain scratch.
static LogicalResult checkLocalArray(memref::AllocOp alloc, uint64_t maxBytes) {
  MemRefType type = alloc.getType();
  if (!type.hasStaticShape() || !isPlainScratch(alloc))
    return alloc.emitError("EmitC has no heap, and this buffer cannot be a "
                           "local array: its size varies, or it escapes");
  uint64_t bytes = llvm::SaturatingMultiply<uint64_t>(
      type.getNumElements(),
      DataLayout::closest(alloc).getTypeSize(type.getElementType()));
  if (bytes > maxBytes)
    return alloc.emitError("EmitC has no heap, and this buffer has ")
           << bytes << " bytes; raise max-array-bytes to make it a local array";
  return success();
}

static void moveToStack(memref::AllocOp alloc) {
  for (Operation *user : llvm::to_vector(alloc->getUsers()))
    if (isa<memref::DeallocOp>(user))
      user->erase();
  OpBuilder builder(alloc);
  alloc->replaceAllUsesWith(
      create<memref::AllocaOp>(builder, alloc.getLoc(), alloc.getType()));
  alloc.erase();
}

namespace {

struct EmitCPass : polyperfect::impl::PrepareForEmitCBase<EmitCPass> {
  using PrepareForEmitCBase::PrepareForEmitCBase;

  void runOnOperation() override {
    SmallVector<Operation *> ops;
    bool isPossible = true;
    getOperation()->walk([&](Operation *op) {
      ops.push_back(op);
      if (auto alloc = dyn_cast<memref::AllocOp>(op))
        isPossible &= succeeded(checkLocalArray(alloc, maxArrayBytes));
    });
    // Lowering them later would bring back the unsigned arithmetic.
    auto *late = llvm::find_if(ops, [](Operation *op) {
      return op->getName().getDialectNamespace() == "affine" ||
             isa<arith::FloorDivSIOp, arith::CeilDivSIOp>(op);
    });
    if (late != ops.end())
      emitError((*late)->getLoc())
          << "run --lower-affine and --arith-expand before --prepare-for-emitc";
    if (!isPossible || late != ops.end())
      return signalPassFailure();

    llvm::erase_if(ops, llvm::IsaPred<memref::DeallocOp>);
    for (Operation *op : ops)
      rewrite(op);
  }

  static void rewrite(Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      widenLoop(loop);
    } else if (isa<scf::IfOp>(op)) {
      widenResults(op);
    } else if (isa<arith::DivSIOp, arith::RemSIOp>(op)) {
      llvm::for_each(op->getOpOperands(), widenOperand);
      widenValue(op->getResult(0));
    } else if (auto poison = dyn_cast<ub::PoisonOp>(op)) {
      replaceByZero(poison);
    } else if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
      moveToStack(alloc);
    }
  }
};

} // namespace
