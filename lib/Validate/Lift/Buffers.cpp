#include "Validate/Lift/Buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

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

/// Whether the result of `op` lies in the storage of its first operand.
static bool isView(Operation *op) {
  return isa_and_present<memref::SubViewOp, memref::CastOp, memref::ViewOp,
                         memref::ReinterpretCastOp, memref::ReshapeOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp,
                         memref::TransposeOp, memref::MemorySpaceCastOp,
                         memref::AssumeAlignmentOp>(op);
}

static Buffer::Kind classifyRoot(Value root, bool distinctArgs) {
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
  if (function.getArgAttr(*position, "llvm.noalias"))
    return Buffer::Kind::NoAliasArgument;
  return distinctArgs ? Buffer::Kind::DistinctArgument : Buffer::Kind::Argument;
}

Buffer validate::traceBuffer(Value memref, bool distinctArgs) {
  while (isView(memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  if (auto global = memref.getDefiningOp<memref::GetGlobalOp>())
    return {Buffer::Kind::Global, memref,
            global.getNameAttr().getAsOpaquePointer()};
  return {classifyRoot(memref, distinctArgs), memref,
          memref.getAsOpaquePointer()};
}

bool validate::mayShareStorage(const Buffer &a, const Buffer &b) {
  auto eitherIs = [&](Buffer::Kind kind) {
    return a.kind == kind || b.kind == kind;
  };
  if (a.identity == b.identity || eitherIs(Buffer::Kind::Unknown))
    return true;
  if (eitherIs(Buffer::Kind::Allocation) ||
      eitherIs(Buffer::Kind::NoAliasArgument))
    return false;
  // An argument may be a global, whatever is promised about arguments.
  return a.kind != b.kind || a.kind == Buffer::Kind::Argument;
}
