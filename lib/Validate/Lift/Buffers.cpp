#include "Validate/Lift/Buffers.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

std::optional<unsigned> validate::getArgumentPosition(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock() ||
      !isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
    return std::nullopt;
  return argument.getArgNumber();
}

Value validate::getViewSource(Value view) {
  Operation *op = view.getDefiningOp();
  if (op && isNamed(op, "memref", "distinct_objects"))
    return op->getOperand(cast<OpResult>(view).getResultNumber());
  return isa_and_present<memref::SubViewOp, memref::CastOp, memref::ViewOp,
                         memref::ReinterpretCastOp, memref::ReshapeOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::TransposeOp, memref::MemorySpaceCastOp,
                         memref::AssumeAlignmentOp>(op)
             ? op->getOperand(0)
             : Value();
}

static Buffer::Kind classifyRoot(Value root) {
  if (!isa<BaseMemRefType>(root.getType()))
    return Buffer::Kind::Unknown;
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(root.getDefiningOp()))
    return Buffer::Kind::Allocation;
  std::optional<unsigned> position = getArgumentPosition(root);
  if (!position)
    return Buffer::Kind::Unknown;
  auto function =
      cast<FunctionOpInterface>(root.getParentBlock()->getParentOp());
  // A kernel's workgroup buffers follow its arguments.
  if (*position >= function.getNumArguments())
    return Buffer::Kind::Unknown;
  return function.getArgAttr(*position, "llvm.noalias")
             ? Buffer::Kind::NoAliasArgument
             : Buffer::Kind::Argument;
}

/// Numbers are address spaces, and these dialects name plain memory too.
static bool isInUnknownSpace(Value memref) {
  auto type = dyn_cast<BaseMemRefType>(memref.getType());
  Attribute space = type ? type.getMemorySpace() : nullptr;
  return space && !isa<IntegerAttr>(space) &&
         !llvm::is_contained(
             {"amdgpu", "gpu", "llvm", "nvvm", "ptr", "spirv", "xegpu", "xevm"},
             space.getDialect().getNamespace());
}

/// In a loop, its operands may differ from one run of it to the next, and it
/// says nothing about the results of two runs.
static bool statesDistinctness(Operation *op) {
  return isNamed(op, "memref", "distinct_objects") &&
         llvm::none_of(op->getOperands(), [](Value memref) {
           return memref.getParentRegion()
               ->getParentOfType<LoopLikeOpInterface>();
         });
}

Buffer validate::traceBuffer(Value memref) {
  Buffer buffer{};
  for (; memref; memref = getViewSource(memref)) {
    buffer.root = memref;
    buffer.mayBeStream |= isInUnknownSpace(memref);
    if (Operation *op = memref.getDefiningOp(); op && statesDistinctness(op))
      buffer.distinct.push_back(cast<OpResult>(memref));
  }
  auto global = buffer.root.getDefiningOp<memref::GetGlobalOp>();
  buffer.kind = global ? Buffer::Kind::Global : classifyRoot(buffer.root);
  buffer.identity = global ? global.getNameAttr().getAsOpaquePointer()
                           : buffer.root.getAsOpaquePointer();
  return buffer;
}

Overlap validate::findOverlap(const Buffer &a, const Buffer &b,
                              const CallerFacts *callers) {
  auto eitherIs = [&](Buffer::Kind kind) {
    return a.kind == kind || b.kind == kind;
  };
  for (OpResult one : a.distinct)
    for (OpResult other : b.distinct)
      if (one != other && one.getOwner() == other.getOwner())
        return Overlap::None;
  if (a.identity == b.identity)
    return Overlap::Seen;
  if (eitherIs(Buffer::Kind::Unknown))
    return Overlap::Possible;
  if (eitherIs(Buffer::Kind::Allocation) ||
      eitherIs(Buffer::Kind::NoAliasArgument) ||
      !eitherIs(Buffer::Kind::Argument))
    return Overlap::None;
  if (!callers)
    return Overlap::Possible;
  const Buffer &argument = a.kind == Buffer::Kind::Argument ? a : b,
               &other = a.kind == Buffer::Kind::Argument ? b : a;
  const CallerFacts::Argument &facts =
      callers->arguments[*getArgumentPosition(argument.root)];
  if (other.kind == Buffer::Kind::Argument)
    return facts.overlaps[*getArgumentPosition(other.root)];
  if (llvm::is_contained(facts.globals, other.identity))
    return Overlap::Seen;
  return facts.mayBeAnyGlobal ? Overlap::Possible : Overlap::None;
}

bool validate::deniesPromise(Operation *op) {
  auto settings = op->getAttrOfType<StringAttr>("polyperfect.options");
  return settings && settings.getValue().contains("distinct-args=false");
}

bool validate::holdsDenial(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        return deniesPromise(inner) ? WalkResult::interrupt()
                                    : WalkResult::advance();
      })
      .wasInterrupted();
}

// An argument may be a global, whatever is promised about arguments.
bool validate::mayShareStorage(const Buffer &a, const Buffer &b,
                               const ValidationOptions &options) {
  auto isCovered = [](const Buffer &buffer) {
    return buffer.kind == Buffer::Kind::Argument && !buffer.isPromiseDenied;
  };
  bool isPromised = options.distinctArgs && isCovered(a) && isCovered(b);
  return (a.mayBeStream && b.mayBeStream) ||
         findOverlap(a, b, options.callers) >
             (isPromised ? Overlap::Possible : Overlap::None);
}
