#include "Emit/ScratchBuffer.h"

#include "Compatibility.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace polyperfect;

Value polyperfect::allocateArray(OpBuilder &builder, Location location,
                                 const poly::Expansion &array, Type element,
                                 Invariants &invariants) {
  SmallVector<int64_t> shape;
  SmallVector<Value> sizes;
  for (const poly::Expansion::Dimension &dimension : array.dimensions) {
    bool isStatic = dimension.size.isConstant();
    shape.push_back(isStatic ? dimension.size.constant()
                             : ShapedType::kDynamic);
    if (!isStatic)
      sizes.push_back(invariants.compute(dimension.size));
  }
  return create<memref::AllocOp>(builder, location,
                                 MemRefType::get(shape, element), sizes);
}

SmallVector<poly::Expr>
polyperfect::getSubscripts(const poly::Scratch &scratch) {
  SmallVector<poly::Expr> subscripts;
  unsigned level = scratch.firstLoop;
  for (const poly::Expansion::Dimension &dimension : scratch.dimensions)
    subscripts.push_back((poly::Expr::loop(level++) - dimension.origin)
                             .floorDiv(dimension.step));
  return subscripts;
}

ScratchBuffer::ScratchBuffer(OpBuilder &builder, Operation *nest,
                             const poly::Scratch &scratch, Type element,
                             Invariants &invariants)
    : scratch(scratch), invariants(invariants),
      memref(scratch.dimensions.empty()
                 ? allocateCell(builder, nest, element).buffer
                 : allocateArray(builder, nest->getLoc(), scratch, element,
                                 invariants)) {}

ScratchCell ScratchBuffer::getCell(ValueRange counters) const {
  SmallVector<poly::Expr> subscripts = getSubscripts(scratch);
  if (subscripts.empty())
    subscripts.push_back(0);
  auto [map, operands] = invariants.bind(subscripts, counters);
  return {memref, map, operands};
}

void ScratchBuffer::free(OpBuilder &builder) const {
  if (memref.getDefiningOp<memref::AllocOp>())
    create<memref::DeallocOp>(builder, memref.getLoc(), memref);
}

std::optional<std::string>
polyperfect::findScratchWarning(const poly::Scratch &scratch,
                                const NestModel &model,
                                const PerfectionOptions &options) {
  if (scratch.bytesRefused)
    return llvm::formatv("scratch of {0:f0} bytes would exceed "
                         "max-scratch-bytes={1}, so the iterations of outer "
                         "loops share it",
                         *scratch.bytesRefused, options.maxScratchBytes);
  int64_t degree = llvm::count_if(scratch.dimensions, [](const auto &extent) {
    return !extent.size.isConstant();
  });
  int64_t rank = 1;
  for (Value value : model.storageValues)
    if (auto type = value ? dyn_cast<MemRefType>(value.getType()) : nullptr)
      rank = std::max(rank, type.getRank());
  if (degree <= rank)
    return std::nullopt;
  return llvm::formatv("scratch has {0} dimensions of symbolic size, so it "
                       "grows faster than the data; carry=cell needs one "
                       "element",
                       degree);
}
