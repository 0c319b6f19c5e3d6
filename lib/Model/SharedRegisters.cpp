#include "Model/SharedRegisters.h"

#include "polyperfect/Perfection.h"

#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace polyperfect;

/// The tensor of which `result` is an update; null if there is none.
static Value findUpdated(OpResult result) {
  if (auto op = dyn_cast<DestinationStyleOpInterface>(result.getOwner()))
    return op.getTiedOpOperand(result)->get();
  if (auto loop = dyn_cast<LoopLikeOpInterface>(result.getOwner()))
    if (OpOperand *init = loop.getTiedLoopInit(result))
      return init->get();
  for (Value operand : result.getOwner()->getOperands())
    if (operand.getType() == result.getType())
      return operand;
  return nullptr;
}

/// Whether `value` is dead once the register takes the operand `next`.
static bool endsBefore(Value value, OpOperand &next) {
  if (!isa<TensorType>(value.getType()))
    return value.hasOneUse();
  Operation *limit = next.getOwner();
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    Operation *user = limit->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return &use == &next || limit->hasTrait<OpTrait::IsTerminator>() ||
           user->isBeforeInBlock(limit);
  });
}

SmallVector<Value> polyperfect::findValuesInRegister(LoopLikeOpInterface loop,
                                                     unsigned position,
                                                     const LoopTree &tree) {
  SmallVector<Value> shared;
  if (tree.isLeaf(loop))
    return shared;
  OpOperand *next = &getLoopBody(loop).getTerminator()->getOpOperand(position);
  Value value = next->get();
  while (value != loop.getRegionIterArgs()[position]) {
    auto result = dyn_cast_if_present<OpResult>(value);
    if (!result || result.getOwner()->getParentOp() != loop)
      return {};
    if (!tree.isMember(result.getOwner())) {
      if (!isa<TensorType>(value.getType()))
        return {};
      value = findUpdated(result);
      continue;
    }
    auto child = dyn_cast<LoopLikeOpInterface>(result.getOwner());
    if (!child || !endsBefore(value, *next))
      return {};
    shared.append({child.getRegionIterArgs()[result.getResultNumber()], value});
    next = &child.getInitsMutable()[result.getResultNumber()];
    value = next->get();
  }
  return endsBefore(value, *next) ? shared : SmallVector<Value>();
}

void polyperfect::rejectCarriedTensor(Value value, Tensors tensors) {
  if (tensors == Tensors::Buffers && isa<TensorType>(value.getType()))
    throw Obstacle{value.getLoc(),
                   "this tensor cannot be computed again, and a nest that "
                   "carried it would not bufferize; bufferize first, or pass "
                   "tensors=values"};
}
