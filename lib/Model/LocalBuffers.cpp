#include "Model/LocalBuffers.h"

#include "Analysis/Effects.h"
#include "Analysis/Lifetimes.h"
#include "Analysis/Threads.h"
#include "Model/Reach.h"
#include "polyperfect/Perfection.h"

#include "Build/Scratch.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace polyperfect;

/// This much may be allocated where the input allocated nothing: a few scalars
/// for each nest on the stack, and one buffer on the heap.
static constexpr double kMaxSpeculatedHeapBytes = 1 << 28;

/// What `op` allocates if its dynamic sizes are 0; infinite if that is unknown.
static double getStaticBytes(Operation *op) {
  double count = 1;
  Type element;
  if (auto type = dyn_cast<MemRefType>(op->getResult(0).getType())) {
    for (int64_t size : type.getShape())
      count *= ShapedType::isDynamic(size) ? 0 : double(size);
    element = type.getElementType();
  } else if (auto stated = op->getAttrOfType<TypeAttr>("elem_type")) {
    for (Value size : op->getOperands())
      count *= std::abs(double(getConstantIntValue(size).value_or(INT64_MAX)));
    element = stated.getValue();
  } else {
    return INFINITY;
  }
  // More than the descriptor of a memref takes, at any usual rank.
  constexpr uint64_t kOpaqueBytes = 256;
  // The size of a scalable vector is known only at run time.
  if (auto vector = dyn_cast<VectorType>(element);
      vector && vector.isScalable())
    return INFINITY;
  bool hasSize = isPlainData(element) || isa<DataLayoutTypeInterface>(element);
  return count * double(hasSize ? DataLayout::closest(op)
                                      .getTypeSize(element)
                                      .getKnownMinValue()
                                : kOpaqueBytes);
}

bool polyperfect::isSmallAllocation(Operation *op) {
  return getStaticBytes(op) <= kMaxSpeculatedHeapBytes;
}

/// Whether what stands before the sequential loops around `op` runs once in a
/// call. Lowering makes a loop of a parallel region, which gives nothing back.
static bool isOncePerCall(Operation *op) {
  while (isSequentialControl(op->getParentOp()))
    op = op->getParentOp();
  return op->getBlock()->isEntryBlock() &&
         (isa<FunctionOpInterface>(op->getParentOp()) ||
          op->getParentOp()->getName().getStringRef() == "gpu.launch");
}

bool polyperfect::fitsOnStack(Operation *alloca, Operation *place,
                              double &stackBytes) {
  double bytes = stackBytes + getStaticBytes(alloca);
  if (bytes > kMaxNewStackBytes || !isOncePerCall(place))
    return false;
  stackBytes = bytes;
  return true;
}

static bool hasInvariantSizes(Operation *op, IndexReader &reader) {
  // Only the sizes of a memref can be set to 0.
  return llvm::all_of(op->getOperands(), [&](Value size) {
    return reader.isInvariant(size) &&
           (isa<memref::AllocaOp, memref::AllocOp>(op) ||
            getConstantIntValue(size));
  });
}

/// Nothing if `op` might take much memory at `place` where it did not run.
static std::optional<LocalBuffer> speculate(Operation *op, Operation *place,
                                            const poly::Loops &loops,
                                            IndexReader &reader) {
  auto type = dyn_cast<MemRefType>(op->getResult(0).getType());
  bool isSmall = isSmallAllocation(op);
  if (isSmall && (!type || type.hasStaticShape()))
    return LocalBuffer{place};
  std::optional<Reach> reach = findReach(op, place, loops, reader);
  if (!reach || (!isSmall && !reach->empty()))
    return std::nullopt;
  return LocalBuffer{place, std::move(*reach)};
}

static LocalBuffer hoistFromStack(Operation *op, const LoopTree &tree,
                                  const poly::Loops &loops, IndexReader &reader,
                                  double &stackBytes) {
  if (!hasInvariantSizes(op, reader))
    throw Obstacle{op->getLoc(), "the size of this alloca changes in the nest, "
                                 "so it cannot be hoisted"};
  // Out of all sequential loops, so that the stack grows no more than it did.
  Operation *place = op;
  while (place != reader.getAnchor() &&
         isSequentialControl(place->getParentOp()))
    place = place->getParentOp();
  std::optional<Reach> reach = findReach(op, place, loops, reader);
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  // Dynamic sizes become 0 where the input does not get to it.
  if (reach &&
      (reach->empty() || (alloca && !alloca.getType().hasStaticShape())))
    return {place, std::move(*reach)};
  if ((!alloca || alloca.getType().hasStaticShape()) &&
      fitsOnStack(op, place, stackBytes))
    return {place};
  std::optional<LocalBuffer> buffer;
  if (alloca && !isGpuCode(op))
    buffer = speculate(op, tree.getLevels().front(), loops, reader);
  if (!buffer)
    throw Obstacle{op->getLoc(), "this alloca is not always reached, so "
                                 "hoisting it might overflow the stack"};
  buffer->movesToHeap = true;
  return std::move(*buffer);
}

static std::optional<LocalBuffer> hoistFromHeap(memref::AllocOp alloc,
                                                const LoopTree &tree,
                                                const poly::Loops &loops,
                                                IndexReader &reader) {
  if (alloc->use_empty() || !hasInvariantSizes(alloc, reader))
    return std::nullopt;
  // A free in the same block ends every use, wherever the address has gone.
  BufferUses uses = findUses(alloc);
  bool isFreed = uses.frees.size() == 1 &&
                 uses.frees.front()->getBlock() == alloc->getBlock();
  if (!isFreed && (!uses.frees.empty() || mayBeSharedByThreads(alloc)))
    return std::nullopt;
  // Allocating it where the input did not would be a new leak.
  if (!isFreed) {
    std::optional<Reach> reach =
        findReach(alloc, tree.getRoot(), loops, reader);
    if (!reach || !reach->empty())
      return std::nullopt;
  }
  std::optional<LocalBuffer> buffer =
      speculate(alloc, tree.getRoot(), loops, reader);
  if (buffer && isFreed)
    buffer->free = uses.frees.front();
  return buffer;
}

static bool mayYieldStackMemory(Operation *op) {
  auto visit = [](Operation *inner) {
    if (inner->hasTrait<OpTrait::AutomaticAllocationScope>())
      return WalkResult::skip();
    return allocatesOnStack(inner) ? WalkResult::interrupt()
                                   : WalkResult::advance();
  };
  return op->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}

std::optional<LocalBuffer>
polyperfect::findLocalBuffer(Operation *op, const LoopTree &tree,
                             const poly::Loops &loops, IndexReader &reader,
                             double &stackBytes) {
  if (llvm::all_of(op->getResultTypes(), isPlainData))
    return std::nullopt;
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return hoistFromHeap(alloc, tree, loops, reader);
  if (op->getNumRegions() == 0 && allocatesOnStack(op))
    return hoistFromStack(op, tree, loops, reader, stackBytes);
  if (mayYieldStackMemory(op))
    throw Obstacle{op->getLoc(), "this operation may yield an alloca, which "
                                 "cannot be hoisted out of it"};
  return std::nullopt;
}
