#include "Validate/Lift/Transfers.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Buffers.h"

#include "mlir/Interfaces/VectorInterfaces.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

bool validate::hasVectors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<VectorType>);
}

bool validate::isLanewise(Operation *op) {
  return isInDialect(op, "arith math") &&
         op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() == 1 &&
         isa<VectorType>(op->getResult(0).getType());
}

/// A vector packs smaller elements, which a memref pads to whole bytes.
static bool fillsItsBytes(Type type) {
  return type.isIndex() ||
         (type.isIntOrFloat() && type.getIntOrFloatBitWidth() >= 8 &&
          llvm::isPowerOf2_32(type.getIntOrFloatBitWidth()));
}

/// The operands, and the last dimensions of the memref for those of the vector.
static std::optional<Transfer> readPlainTransfer(Operation *op) {
  OperandRange rest = op->getOperands();
  Transfer transfer;
  if (isNamed(op, "vector", "maskedload maskedstore")) {
    transfer.mask = rest.drop_back().back();
    (op->getNumResults() == 0 ? transfer.stored : transfer.padding) =
        rest.back();
    rest = rest.drop_back(2);
  } else if (op->getNumResults() == 0) {
    transfer.stored = rest.front();
    rest = rest.drop_front();
  }
  transfer.type = cast<VectorType>(
      (transfer.stored ? transfer.stored : op->getResult(0)).getType());
  transfer.memref = rest.front();
  auto type = dyn_cast<MemRefType>(transfer.memref.getType());
  if (!type || type.getRank() < transfer.type.getRank())
    return std::nullopt;
  auto map = op->getAttrOfType<AffineMapAttr>("map");
  transfer.start =
      map && isInDialect(op, "affine")
          ? map.getValue()
          : AffineMap::getMultiDimIdentityMap(type.getRank(), op->getContext());
  transfer.operands = rest.slice(1, transfer.start.getNumInputs());
  for (int64_t dim :
       llvm::seq(type.getRank() - transfer.type.getRank(), type.getRank()))
    transfer.dims.emplace_back(dim);
  transfer.isClipped.resize(transfer.dims.size());
  return transfer;
}

std::optional<Transfer> validate::asTransfer(Operation *op) {
  bool isGeneral = isNamed(op, "vector", "transfer_read transfer_write");
  if (!isGeneral && !isNamed(op, "affine", "vector_load vector_store") &&
      !isNamed(op, "vector", "load store maskedload maskedstore"))
    return std::nullopt;
  if (op->getAttr("alignment") ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>))
    return std::nullopt;
  std::optional<Transfer> transfer = readPlainTransfer(op);
  if (!transfer)
    return std::nullopt;
  auto type = cast<MemRefType>(transfer->memref.getType());
  if (transfer->type.isScalable() || !fillsItsBytes(type.getElementType()) ||
      type.getElementType() != transfer->type.getElementType() ||
      traceBuffer(transfer->memref).mayBeStream)
    return std::nullopt;
  // The others are lowered to one access of neighbouring cells.
  if (!isGeneral)
    return transfer->type.getRank() <= 1 &&
                   (isInDialect(op, "vector") || type.getLayout().isIdentity())
               ? transfer
               : std::nullopt;

  auto general = cast<VectorTransferOpInterface>(op);
  AffineMap permutation = general.getPermutationMap();
  for (auto [position, expr] : llvm::enumerate(permutation.getResults())) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    transfer->dims[position] =
        dim ? std::optional(dim.getPosition()) : std::nullopt;
    transfer->isClipped[position] = dim && !general.isDimInBounds(position);
  }
  if (!transfer->stored)
    transfer->padding = op->getOperand(1 + type.getRank());
  transfer->mask = general.getMask();
  // A mask is laid out as the memref is.
  if (transfer->mask && !permutation.isMinorIdentity())
    return std::nullopt;
  return transfer;
}
