#include "Analysis/Effects.h"

#include "Analysis/Threads.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace polyperfect;
using poly::Origin;
using Instances = SmallVector<MemoryEffects::EffectInstance, 4>;

bool polyperfect::mayUseStream(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), [](Type type) {
    auto memref = dyn_cast<BaseMemRefType>(type);
    Attribute space = memref ? memref.getMemorySpace() : nullptr;
    return space && !isa<IntegerAttr>(space) &&
           !llvm::is_contained({"gpu", "amdgpu", "nvvm", "spirv"},
                               space.getDialect().getNamespace());
  });
}

/// The effects that `op` declares; nothing if it may do anything.
static std::optional<Instances> declaredEffects(Operation *op) {
  if (synchronizes(op))
    return std::nullopt;
  Instances instances;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(instances);
  else if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
    return std::nullopt;
  if (!instances.empty() && mayUseStream(op))
    return std::nullopt;
  return instances;
}

static Origin originOfArgument(BlockArgument argument, bool distinctArgs) {
  Block *block = argument.getOwner();
  auto function =
      dyn_cast_if_present<FunctionOpInterface>(block->getParentOp());
  if (!function || !block->isEntryBlock() ||
      argument.getArgNumber() >= function.getNumArguments())
    return Origin::Unknown;
  if (function.getArgAttr(argument.getArgNumber(), "llvm.noalias"))
    return Origin::Exclusive;
  return distinctArgs ? Origin::DistinctArgument : Origin::Argument;
}

Value polyperfect::getSameElements(Value memref) {
  auto result = dyn_cast<OpResult>(memref);
  StringRef name = result ? result.getOwner()->getName().getStringRef() : "";
  if (name != "memref.cast" && name != "memref.assume_alignment" &&
      name != "memref.memory_space_cast" && name != "memref.distinct_objects")
    return nullptr;
  Value source = result.getOwner()->getOperand(result.getResultNumber());
  return isa<MemRefType>(source.getType()) ? source : nullptr;
}

/// Whether the operands of `group`, a `memref.distinct_objects`, are known to
/// be distinct without it.
static bool promisesNothing(Operation *group, bool distinctArgs) {
  SmallVector<Buffer> earlier;
  for (Value operand : group->getOperands()) {
    if (!isa<MemRefType>(operand.getType()))
      return false;
    while (auto view = operand.getDefiningOp<ViewLikeOpInterface>())
      operand = view.getViewSource();
    // A chain of such operations would take exponential time.
    if (Operation *source = operand.getDefiningOp();
        source && source->getName() == group->getName())
      return false;
    Buffer own = findBuffer(operand, distinctArgs);
    if (llvm::any_of(earlier, [&](Buffer &one) { return mayAlias(one, own); }))
      return false;
    earlier.push_back(own);
  }
  return true;
}

Buffer polyperfect::findBuffer(Value memref, bool distinctArgs) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
    memref = view.getViewSource();
  const void *identity = memref.getAsOpaquePointer();
  if (!isa<BaseMemRefType>(memref.getType()))
    return {memref, identity, Origin::Unknown};
  if (auto argument = dyn_cast<BlockArgument>(memref))
    return {memref, identity, originOfArgument(argument, distinctArgs)};
  if (auto global = memref.getDefiningOp<memref::GetGlobalOp>())
    return {memref, global.getNameAttr().getAsOpaquePointer(), Origin::Global};
  // Such a result still overlaps its operand, under another name.
  if (Operation *group = memref.getDefiningOp();
      group->getName().getStringRef() == "memref.distinct_objects") {
    if (promisesNothing(group, distinctArgs))
      return findBuffer(getSameElements(memref), distinctArgs);
    Origin source =
        findBuffer(group->getOperand(cast<OpResult>(memref).getResultNumber()),
                   /*distinctArgs=*/false)
            .origin;
    bool isOutside = source == Origin::Argument || source == Origin::Global;
    return {memref, identity, isOutside ? Origin::Argument : Origin::Unknown,
            group};
  }
  auto interface = memref.getDefiningOp<MemoryEffectOpInterface>();
  bool isFresh =
      interface && interface.getEffectOnValue<MemoryEffects::Allocate>(memref);
  return {memref, identity, isFresh ? Origin::Exclusive : Origin::Unknown};
}

SmallVector<Effect, 2> polyperfect::collectEffects(Operation *op) {
  SmallVector<Effect, 2> effects;
  op->walk([&](Operation *inner) {
    std::optional<Instances> instances = declaredEffects(inner);
    if (!instances) {
      effects.push_back({inner, nullptr, true});
      return;
    }
    for (const MemoryEffects::EffectInstance &instance : *instances) {
      if (isa<MemoryEffects::Allocate>(instance.getEffect()))
        continue;
      Value target = instance.getValue();
      if (target && !isa<BaseMemRefType>(target.getType()))
        target = nullptr;
      effects.push_back(
          {inner, target, !isa<MemoryEffects::Read>(instance.getEffect())});
    }
  });
  return effects;
}

bool polyperfect::mayTouch(Operation *op, Value memref, bool distinctArgs) {
  Buffer own = findBuffer(memref, distinctArgs);
  return mayNotReturn(op) ||
         llvm::any_of(collectEffects(op), [&](const Effect &effect) {
           return !effect.memref ||
                  mayAlias(own, findBuffer(effect.memref, distinctArgs));
         });
}

bool polyperfect::hasOpaqueEffect(Operation *op) {
  std::optional<Instances> instances = declaredEffects(op);
  return !instances ||
         llvm::any_of(*instances, [](MemoryEffects::EffectInstance &instance) {
           return isa<MemoryEffects::Write>(instance.getEffect()) &&
                  !instance.getValue();
         });
}

std::optional<ElementAccess> polyperfect::asElementAccess(Operation *op) {
  if (mayUseStream(op))
    return std::nullopt;
  auto plain = [&](Value memref, ValueRange indices, Value stored) {
    return ElementAccess{
        memref,
        AffineMap::getMultiDimIdentityMap(indices.size(), op->getContext()),
        indices, stored};
  };
  if (auto load = dyn_cast<affine::AffineLoadOp>(op))
    return ElementAccess{load.getMemRef(), load.getAffineMap(),
                         load.getMapOperands(), nullptr};
  if (auto store = dyn_cast<affine::AffineStoreOp>(op))
    return ElementAccess{store.getMemRef(), store.getAffineMap(),
                         store.getMapOperands(), store.getValueToStore()};
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return plain(load.getMemRef(), load.getIndices(), nullptr);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return plain(store.getMemRef(), store.getIndices(), store.getValue());
  return std::nullopt;
}

bool polyperfect::mayDivideByZero(AffineExpr expr) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return false;
  if (expr.getKind() != AffineExprKind::Add &&
      expr.getKind() != AffineExprKind::Mul) {
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    if (!divisor || divisor.getValue() <= 0)
      return true;
  }
  return mayDivideByZero(binary.getLHS()) || mayDivideByZero(binary.getRHS());
}

AffineMap polyperfect::getComputedMap(Operation *op) {
  if (!isa_and_present<affine::AffineApplyOp, affine::AffineMinOp,
                       affine::AffineMaxOp>(op))
    return {};
  return op->getAttrOfType<AffineMapAttr>("map").getValue();
}

unsigned polyperfect::getIndexWidth(Operation *op) {
  return DataLayout::closest(op).getTypeSizeInBits(
      IndexType::get(op->getContext()));
}

bool polyperfect::isPlainData(Type type) {
  return type.isIntOrIndexOrFloat() || isa<VectorType, ComplexType>(type);
}

bool polyperfect::isSequentialControl(Operation *op) {
  return isa<affine::AffineForOp, affine::AffineIfOp, scf::ForOp, scf::IfOp,
             scf::WhileOp, scf::ExecuteRegionOp, scf::IndexSwitchOp>(op);
}

bool polyperfect::onlyReads(Operation *op) {
  std::optional<Instances> instances = declaredEffects(op);
  return op->getNumRegions() == 0 && instances && !instances->empty() &&
         llvm::all_of(*instances, [](MemoryEffects::EffectInstance &instance) {
           return isa<MemoryEffects::Read>(instance.getEffect()) &&
                  isa<SideEffects::DefaultResource>(instance.getResource()) &&
                  instance.getValue() &&
                  isa<BaseMemRefType>(instance.getValue().getType());
         });
}

bool polyperfect::allocatesOnStack(Operation *op) {
  std::optional<Instances> instances = declaredEffects(op);
  return instances && instances->size() == 1 &&
         isa<MemoryEffects::Allocate>(instances->front().getEffect()) &&
         isa<SideEffects::AutomaticAllocationScopeResource>(
             instances->front().getResource());
}
