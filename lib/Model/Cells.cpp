#include "Model/Cells.h"

#include "Analysis/Effects.h"
#include "Analysis/Threads.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

/// Each nest looks at all uses of its cells, in other nests too.
static constexpr unsigned kMaxUses = 64;

static bool isCell(Value buffer, const LoopTree &tree) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  Operation *source = buffer.getDefiningOp();
  if (!type || !isPlainData(type.getElementType()) ||
      !llvm::all_of(type.getShape(), [](int64_t size) { return size == 1; }))
    return false;
  if (!tree.defines(buffer))
    return isa_and_present<memref::AllocaOp, memref::AllocOp>(source);
  auto loop = dyn_cast<AffineForOp>(buffer.getParentRegion()->getParentOp());
  return isa_and_present<memref::AllocaOp>(source) &&
         tree.isMember(source->getParentOp()) && !(loop && tree.isLeaf(loop));
}

/// Whether `store` always runs before `load`, with no end of `root` between.
static bool covers(Operation *store, Operation *load, AffineForOp root) {
  Block *block = store->getBlock();
  Operation *later = block->findAncestorOpInBlock(*load);
  return later && !block->findAncestorOpInBlock(*root) &&
         store->isBeforeInBlock(later);
}

AffineForOp polyperfect::findScopeOfCell(Value buffer, const LoopTree &tree) {
  if (!isCell(buffer, tree) ||
      llvm::hasNItemsOrMore(buffer.getUses(), kMaxUses) ||
      mayBeSharedByThreads(buffer))
    return nullptr;
  AffineForOp root = tree.getRoot();
  SmallVector<Operation *> loads, stores, inside;
  for (Operation *user : buffer.getUsers()) {
    bool isInside = root->isAncestor(user);
    if (isa<memref::DeallocOp>(user) && !isInside)
      continue;
    std::optional<ElementAccess> access = asElementAccess(user);
    if (!access || access->memref != buffer ||
        affine::getAffineScope(user) != affine::getAffineScope(root))
      return nullptr;
    (access->stored ? stores : loads).push_back(user);
    if (isInside)
      inside.push_back(user);
  }
  bool startsAfresh = llvm::all_of(loads, [&](Operation *load) {
    return llvm::any_of(
        stores, [&](Operation *store) { return covers(store, load, root); });
  });
  if (!startsAfresh && !tree.defines(buffer))
    return nullptr;
  if (!startsAfresh)
    inside.push_back(buffer.getDefiningOp());
  AffineForOp scope = inside.front()->getParentOfType<AffineForOp>();
  while (!tree.isMember(scope) || !llvm::all_of(inside, [&](Operation *op) {
    return scope->isAncestor(op);
  }))
    scope = scope->getParentOfType<AffineForOp>();
  return scope;
}

bool polyperfect::startsCell(Operation *op, const LoopTree &tree) {
  std::optional<ElementAccess> store = asElementAccess(op);
  if (!store || !store->stored ||
      findScopeOfCell(store->memref, tree) != op->getParentOp())
    return false;
  return llvm::all_of(store->memref.getUsers(), [&](Operation *user) {
    return user == op || !tree.getRoot()->isAncestor(user) ||
           (tree.isMember(user->getParentOp()) &&
            covers(op, user, tree.getRoot()));
  });
}
