#include "Model/Rematerialization.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;

std::optional<Rematerialization>
polyperfect::findRematerialization(Value value,
                                   const Rematerializations &rematerialized,
                                   const LoopTree &tree) {
  if (auto known = rematerialized.find(value); known != rematerialized.end())
    return known->second;
  return tree.defines(value) ? std::nullopt
                             : std::optional(Rematerialization::Invariant);
}

std::optional<Rematerialization> polyperfect::chooseRematerialization(
    Operation *op, const Rematerializations &rematerialized,
    const LoopTree &tree, AffineReader &reader) {
  if (op->getNumResults() == 0 || op->getNumRegions() > 0)
    return std::nullopt;
  if (allocatesOnStack(op)) {
    // Only the sizes of a memref are known to be safe once clamped at 0.
    bool hasFixedSize = llvm::all_of(op->getOperands(), [&](Value size) {
      return reader.isInvariant(size) &&
             (isa<memref::AllocaOp>(op) || matchPattern(size, m_Constant()));
    });
    return hasFixedSize ? std::optional(Rematerialization::Stack)
                        : std::nullopt;
  }
  // Nothing would ask for a dead operation, and it is not ours to drop.
  if (op->use_empty())
    return std::nullopt;
  if (reader.isInvariant(op->getResult(0)))
    return Rematerialization::Invariant;
  if (!isSafeToRepeat(op))
    return std::nullopt;
  Rematerialization rematerialization = isSafeToSpeculate(op)
                                            ? Rematerialization::Unguarded
                                            : Rematerialization::AtUse;
  for (Value operand : op->getOperands()) {
    std::optional<Rematerialization> own =
        findRematerialization(operand, rematerialized, tree);
    if (!own)
      return std::nullopt;
    rematerialization = std::max(rematerialization, *own);
  }
  return rematerialization;
}

bool polyperfect::mayYieldStackMemory(Operation *op) {
  if (llvm::all_of(op->getResultTypes(), isPlainData))
    return false;
  auto visit = [](Operation *inner) {
    if (inner->hasTrait<OpTrait::AutomaticAllocationScope>())
      return WalkResult::skip();
    return allocatesOnStack(inner) ? WalkResult::interrupt()
                                   : WalkResult::advance();
  };
  return op->walk<WalkOrder::PreOrder>(visit).wasInterrupted();
}
