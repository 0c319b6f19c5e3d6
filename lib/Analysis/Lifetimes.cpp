#include "Analysis/Lifetimes.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;

/// Whether the owner of `use` only reads or writes the memref, and is done with
/// it when it ends.
static bool onlyAccesses(OpOperand &use) {
  Operation *user = use.getOwner();
  if (std::optional<ElementAccess> access = asElementAccess(user))
    return access->stored != use.get();
  auto interface = dyn_cast<MemoryEffectOpInterface>(user);
  return interface &&
         !isa<memref::DmaStartOp, affine::AffineDmaStartOp>(user) &&
         llvm::all_of(user->getResultTypes(), isPlainData) &&
         (interface.getEffectOnValue<MemoryEffects::Read>(use.get()) ||
          interface.getEffectOnValue<MemoryEffects::Write>(use.get()));
}

BufferUses polyperfect::findUses(Value buffer) {
  BufferUses uses;
  SmallVector<Value> views = {buffer};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      auto view = dyn_cast<ViewLikeOpInterface>(user);
      if (isa<memref::DeallocOp>(user))
        uses.frees.push_back(user);
      else if (view && view.getViewSource() == use.get() &&
               isa<BaseMemRefType>(user->getResult(0).getType()))
        views.push_back(user->getResult(0));
      else if (onlyAccesses(use))
        uses.accesses.push_back(user);
      else if (!isa<memref::DimOp, memref::RankOp>(user))
        uses.escapes.push_back(user);
    }
  }
  return uses;
}

/// Whether `later` never runs before or during `op`, from one run of `source`
/// to the next.
static bool onlyFollows(Operation *later, Operation *op, Operation *source) {
  for (;; op = op->getParentOp()) {
    Operation *peer = op->getBlock()->findAncestorOpInBlock(*later);
    if (peer && (peer == op || peer->isBeforeInBlock(op)))
      return false;
    if (op->getBlock() == source->getBlock())
      return peer != nullptr;
    if (op->getParentRegion() == source->getParentRegion())
      return false;
    if (peer) {
      // It follows in this block, so nothing may run the block again.
      while (op->getBlock() != source->getBlock() &&
             isa<affine::AffineIfOp, scf::IfOp>(op->getParentOp()))
        op = op->getParentOp();
      return op->getBlock() == source->getBlock();
    }
  }
}

bool polyperfect::isLiveThroughout(Value memref, Operation *op) {
  Buffer buffer = findBuffer(memref, /*distinctArgs=*/false);
  Operation *source = buffer.root.getDefiningOp();
  if (buffer.origin == poly::Origin::Global ||
      isa_and_present<memref::AllocaOp>(source))
    return true;
  if (!isa_and_present<memref::AllocOp>(source) || op->isAncestor(source))
    return false;
  BufferUses uses = findUses(buffer.root);
  return llvm::all_of(
      llvm::concat<Operation *>(uses.frees, uses.escapes),
      [&](Operation *user) { return onlyFollows(user, op, source); });
}

bool polyperfect::mayBeFreedIn(Value memref, Operation *op) {
  Buffer buffer = findBuffer(memref, /*distinctArgs=*/false);
  bool mayBeFreed = llvm::any_of(collectEffects(op), [&](const Effect &effect) {
    if (!effect.memref)
      return effect.writes;
    return hasEffect<MemoryEffects::Free>(effect.op, effect.memref) &&
           mayAlias(buffer, findBuffer(effect.memref, /*distinctArgs=*/false));
  });
  return mayBeFreed && !isLiveThroughout(memref, op);
}
