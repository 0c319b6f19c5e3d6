#include "Build/Placeholders.h"

#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace polyperfect;

/// A memref of `type` with no memory behind it.
static Value buildEmptyMemRef(OpBuilder &builder, Location location,
                              BaseMemRefType type) {
  Value empty = create<memref::AllocaOp>(
      builder, location,
      MemRefType::get({0}, type.getElementType(), AffineMap(),
                      type.getMemorySpace()));
  auto ranked = dyn_cast<MemRefType>(type);
  if (!ranked)
    return create<memref::CastOp>(builder, location, type, empty);
  Value zero;
  auto choose = [&](int64_t stated) -> OpFoldResult {
    if (!ShapedType::isDynamic(stated))
      return builder.getIndexAttr(stated);
    if (!zero)
      zero = create<arith::ConstantIndexOp>(builder, location, 0);
    return zero;
  };
  auto [strides, offset] = getStrides(ranked);
  return create<memref::ReinterpretCastOp>(
      builder, location, ranked, empty, choose(offset),
      llvm::map_to_vector(ranked.getShape(), choose),
      llvm::map_to_vector(strides, choose));
}

Value polyperfect::buildPlaceholder(OpBuilder &builder, Location location,
                                    Type type) {
  // Upstream's deallocation reads the address of every memref that is yielded.
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (auto memref = dyn_cast<BaseMemRefType>(type);
      memref &&
      (!memref.hasRank() ||
       succeeded(getStrides(cast<MemRefType>(type), strides, offset))))
    return buildEmptyMemRef(builder, location, memref);
  // Poison would spread through a select, and tensors of it do not bufferize.
  auto shaped = dyn_cast<ShapedType>(type);
  TypedAttr zero =
      !shaped || shaped.hasStaticShape() ? builder.getZeroAttr(type) : nullptr;
  if (zero && arith::ConstantOp::isBuildableWith(zero, type))
    return create<arith::ConstantOp>(builder, location, zero);
  return create<ub::PoisonOp>(builder, location, type, nullptr);
}
