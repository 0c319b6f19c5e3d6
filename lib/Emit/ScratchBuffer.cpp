#include "Emit/ScratchBuffer.h"

#include "Compatibility.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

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
  return allocateScratch(builder, location, MemRefType::get(shape, element),
                         sizes);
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
    freeScratch(builder, memref);
}
