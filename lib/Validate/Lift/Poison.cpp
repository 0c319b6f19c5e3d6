#include "Validate/Lift/Poison.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static FunctionOpInterface getFunctionOf(Value value) {
  return value.getParentRegion()->getParentOfType<FunctionOpInterface>();
}

namespace {

/// Each member returns whether it has found a source of poison. Otherwise it
/// adds the values that could pass some on.
class PoisonSearch {
public:
  PoisonSearch(Value start, const ValidationOptions &options)
      : home(getFunctionOf(start)), options(options) {
    values.insert(start);
  }

  bool run() {
    for (size_t next = 0; next < values.size(); ++next)
      if (visit(values[next]))
        return true;
    return false;
  }

private:
  bool visit(Value value);
  bool visitArgument(BlockArgument argument) const;
  bool visitLoad(Value memref);
  bool visitCall(Operation *call, unsigned position);

  FunctionOpInterface home;
  const ValidationOptions &options;
  llvm::SetVector<Value> values;
};

// The arguments of a callee were added with its call.
bool PoisonSearch::visitArgument(BlockArgument argument) const {
  if (std::optional<unsigned> position = getArgumentPosition(argument))
    return options.callers && getFunctionOf(argument) == home &&
           options.callers->arguments[*position].mayBePoison;
  auto loop = dyn_cast<LoopLikeOpInterface>(argument.getOwner()->getParentOp());
  return !loop || loop.getSingleInductionVar() != Value(argument);
}

// A local buffer may never have been written. Any other holds what the caller
// or the function has put there.
bool PoisonSearch::visitLoad(Value memref) {
  Buffer buffer = traceBuffer(memref);
  if (buffer.kind == Buffer::Kind::Allocation ||
      buffer.kind == Buffer::Kind::Unknown)
    return true;
  FunctionOpInterface function = getFunctionOf(memref);
  buffer.isPromiseDenied = options.distinctArgs && holdsDenial(function);
  auto mayBeTarget = [&](Value other) {
    return other &&
           getElementTypeOrSelf(other) == getElementTypeOrSelf(memref) &&
           mayShareStorage(buffer, traceBuffer(other),
                           function == home ? options : ValidationOptions());
  };
  auto visitWrite = [&](Operation *op) {
    if (std::optional<Element> element = asElement(op)) {
      if (element->stored && mayBeTarget(element->memref))
        values.insert(element->stored);
    } else if (op->getNumRegions() == 0 || isInDialect(op, "linalg")) {
      for (MemoryUse use : getFootprint(op).uses)
        if (use.writes && mayBeTarget(use.memref) &&
            !isa<memref::DeallocOp>(op))
          return WalkResult::interrupt();
    }
    return WalkResult::advance();
  };
  return function->walk(visitWrite).wasInterrupted();
}

bool PoisonSearch::visitCall(Operation *call, unsigned position) {
  Operation *scope =
      call->getParentWithTrait<OpTrait::SymbolTable>() ? call : options.home;
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      options.followCalls && scope ? findCallee(call, scope) : nullptr);
  if (!callee || callee.isExternal())
    return false;
  values.insert(call->operand_begin(), call->operand_end());
  for (Block &block : callee.getFunctionBody())
    if (Operation &end = block.back();
        end.getNumSuccessors() == 0 && position < end.getNumOperands())
      values.insert(end.getOperand(position));
  return false;
}

bool PoisonSearch::visit(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return visitArgument(cast<BlockArgument>(value));
  Operation *op = result.getOwner();
  if (std::optional<Element> load = asElement(op))
    return visitLoad(load->memref);
  if (isa<CallOpInterface>(op))
    return visitCall(op, result.getResultNumber());
  if (isa<memref::AllocOp, memref::AllocaOp>(op))
    return false;
  // To branch on poison is undefined, so only the arms can give it.
  if (isNamed(op, "scf", "if") || isNamed(op, "affine", "if")) {
    for (Region &arm : op->getRegions())
      values.insert(arm.front().back().getOperand(result.getResultNumber()));
    return false;
  }
  values.insert(op->operand_begin(), op->operand_end());
  return getPurity(op) == Purity::Impure || mayCreatePoison(op);
}

} // namespace

bool validate::mayBePoison(Value value, const ValidationOptions &options) {
  return PoisonSearch(value, options).run();
}
