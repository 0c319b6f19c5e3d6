// Each read fills a buffer with its lanes, and each write is a loop over them,
// so all lanes of one access still come before those of the next. What cannot
// trap is computed again wherever a lane of it is needed.
#include "Compatibility.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Marks.h"
#include "Validate/Lift/Transfers.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Lanes are computed on the machine's stack.
static constexpr unsigned kMaxLaneChain = 64;

static bool canSplit(Operation *op) {
  auto isPlain = [](Value value) {
    auto type = dyn_cast<VectorType>(value.getType());
    return !type || (!type.isScalable() && isa<OpResult>(value) &&
                     type.getElementType().isIntOrIndexOrFloat());
  };
  if (!llvm::all_of(op->getOperands(), isPlain) ||
      !llvm::all_of(op->getResults(), isPlain))
    return false;
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return isa<SplatElementsAttr>(constant.getValue());
  if (isNamed(op, "vector", "fma"))
    return op->getContext()->isOperationRegistered("math.fma");
  if (isNamed(op, "vector", "create_mask"))
    return cast<VectorType>(op->getResult(0).getType()).getRank() != 0;
  if (isNamed(op, "vector", "extract"))
    return op->getNumOperands() == 1 &&
           !isa<VectorType>(op->getResult(0).getType()) &&
           llvm::all_of(op->getAttrOfType<DenseI64ArrayAttr>("static_position")
                            .asArrayRef(),
                        [](int64_t lane) { return lane >= 0; });
  return isLanewise(op) || asTransfer(op) || isNamed(op, "ub", "poison") ||
         isNamed(op, "vector", "broadcast splat step");
}

namespace {

class LaneSplitter {
public:
  LaneSplitter(MLIRContext *context, bool dropsMasks)
      : builder(context), location(builder.getUnknownLoc()),
        dropsMasks(dropsMasks) {}

  /// The operations must come in order.
  void split(Operation *op);

private:
  SmallVector<Value> enterLanes(VectorType type);
  Value getLane(Value value, ValueRange lane);
  Value computeLane(Operation *op, ValueRange lane);
  Value getSize(Value memref, unsigned dim);
  Value conjoin(Value condition, Value lane, Value limit);
  Value accessLane(const Transfer &transfer, ValueRange lane);

  OpBuilder builder;
  Location location;
  const bool dropsMasks;
  DenseMap<Value, Value> buffers;
  /// How many operations deep a lane of each vector is computed.
  DenseMap<Value, unsigned> chains;
  /// The lanes of the innermost loop that is being built.
  DenseMap<Value, Value> computed;
};

SmallVector<Value> LaneSplitter::enterLanes(VectorType type) {
  return llvm::map_to_vector(type.getShape(), [&](int64_t size) {
    return getCounter(
        enterLoop(builder, location, builder.getIndexAttr(size), {}));
  });
}

Value LaneSplitter::getLane(Value value, ValueRange lane) {
  if (!isa<VectorType>(value.getType()))
    return value;
  if (Value known = computed.lookup(value))
    return known;
  Value buffer = buffers.lookup(value);
  Value result = buffer
                     ? create<memref::LoadOp>(builder, location, buffer, lane)
                     : computeLane(value.getDefiningOp(), lane);
  return computed[value] = result;
}

/// `condition`, which may be null, and `lane < limit`.
Value LaneSplitter::conjoin(Value condition, Value lane, Value limit) {
  Value own = create<arith::CmpIOp>(builder, location,
                                    arith::CmpIPredicate::slt, lane, limit);
  return condition ? create<arith::AndIOp>(builder, location, condition, own)
                   : own;
}

Value LaneSplitter::computeLane(Operation *op, ValueRange lane) {
  Type type = cast<VectorType>(op->getResult(0).getType()).getElementType();
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return create<arith::ConstantOp>(
        builder, op->getLoc(),
        cast<SplatElementsAttr>(constant.getValue())
            .getSplatValue<TypedAttr>());
  if (isNamed(op, "ub", "poison"))
    return buildPoison(builder, op->getLoc(), type);
  if (isNamed(op, "vector", "step"))
    return lane.front();
  if (isNamed(op, "vector", "create_mask")) {
    Value holds;
    for (auto [position, limit] : llvm::zip(lane, op->getOperands()))
      holds = conjoin(holds, position, limit);
    return holds;
  }
  if (isNamed(op, "vector", "broadcast splat")) {
    auto source = dyn_cast<VectorType>(op->getOperand(0).getType());
    if (!source)
      return op->getOperand(0);
    SmallVector<Value> own(lane.take_back(source.getRank()));
    for (auto [position, size] : llvm::zip(own, source.getShape()))
      if (size == 1)
        position = buildIndex(builder, location, 0);
    // Each way to a vector asks for the same lane: the last positions, but 0
    // where it has only one.
    return getLane(op->getOperand(0), own);
  }

  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(getLane(operand, lane));
  if (isNamed(op, "vector", "fma"))
    return builder
        .create(op->getLoc(), builder.getStringAttr("math.fma"), operands, type)
        ->getResult(0);
  Operation *scalar = builder.clone(*op);
  scalar->setOperands(operands);
  scalar->getResult(0).setType(type);
  return scalar->getResult(0);
}

Value LaneSplitter::getSize(Value memref, unsigned dim) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dim))
    return buildIndex(builder, location, type.getDimSize(dim));
  Operation *op = memref.getDefiningOp();
  if (isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
    return op->getOperand(type.getDynamicDimIndex(dim));
  return create<memref::DimOp>(builder, location, memref, dim);
}

/// Returns what the lane reads, or null.
Value LaneSplitter::accessLane(const Transfer &transfer, ValueRange lane) {
  SmallVector<Value> operands;
  for (unsigned dim = 0; dim < transfer.start.getNumResults(); ++dim)
    operands.push_back(
        transfer.start.isIdentity()
            ? transfer.operands[dim]
            : create<affine::AffineApplyOp>(builder, location,
                                            transfer.start.getSubMap(dim),
                                            transfer.operands));
  SmallVector<AffineExpr> subscripts(
      builder.getMultiDimIdentityMap(operands.size()).getResults());
  Value runs = transfer.mask ? getLane(transfer.mask, lane) : Value();
  bool isClipped = false;
  for (auto [position, dim] : llvm::enumerate(transfer.dims)) {
    if (!dim)
      continue;
    subscripts[*dim] =
        subscripts[*dim] + builder.getAffineDimExpr(operands.size());
    operands.push_back(lane[position]);
    if (!transfer.isClipped[position] || dropsMasks)
      continue;
    isClipped = true;
    runs = conjoin(runs, lane[position],
                   create<arith::SubIOp>(builder, location,
                                         getSize(transfer.memref, *dim),
                                         operands[*dim]));
  }

  auto map =
      AffineMap::get(operands.size(), 0, subscripts, builder.getContext());
  Value value = transfer.stored ? getLane(transfer.stored, lane) : Value();
  auto access = [&]() -> SmallVector<Value> {
    Operation *op = nullptr;
    if (value)
      op = create<affine::AffineStoreOp>(builder, location, value,
                                         transfer.memref, map, operands);
    else
      op = create<affine::AffineLoadOp>(builder, location, transfer.memref, map,
                                        operands);
    if (isClipped)
      setMark(op->getParentOp(), Mark::Masked);
    return op->getResults();
  };
  SmallVector<Value> results;
  if (runs && !value)
    results.push_back(getLane(transfer.padding, lane));
  if (runs)
    results =
        buildBranch(builder, location, runs, ValueRange(results), access, [&] {
          return results;
        })->getResults();
  else
    results = access();
  return value ? Value() : results.front();
}

void LaneSplitter::split(Operation *op) {
  location = op->getLoc();
  builder.setInsertionPoint(op);
  computed.clear();
  if (isNamed(op, "vector", "extract")) {
    SmallVector<Value> lane;
    for (int64_t position :
         op->getAttrOfType<DenseI64ArrayAttr>("static_position").asArrayRef())
      lane.push_back(buildIndex(builder, location, position));
    op->getResult(0).replaceAllUsesWith(getLane(op->getOperand(0), lane));
    return;
  }
  std::optional<Transfer> transfer = asTransfer(op);
  if (transfer && transfer->stored) {
    accessLane(*transfer, enterLanes(transfer->type));
    return;
  }

  Value result = op->getResult(0);
  unsigned chain = 0;
  for (Value operand : op->getOperands())
    chain = std::max(chain, chains.lookup(operand) + 1);
  if (getPurity(op) == Purity::Total && chain < kMaxLaneChain) {
    chains[result] = chain;
    return;
  }
  auto type = cast<VectorType>(result.getType());
  auto buffer = create<memref::AllocaOp>(
      builder, location,
      MemRefType::get(type.getShape(), type.getElementType()));
  if (!takesStack(op))
    setMark(buffer, Mark::Register);
  SmallVector<Value> lane = enterLanes(type);
  Value value = transfer ? accessLane(*transfer, lane) : computeLane(op, lane);
  create<memref::StoreOp>(builder, location, value, buffer, lane);
  buffers[result] = buffer;
}

} // namespace

bool validate::splitLanes(Operation *function, bool dropsMasks) {
  SmallVector<Operation *> ops = collectOps(function, hasVectors);
  if (ops.empty() || !llvm::all_of(ops, canSplit))
    return false;
  LaneSplitter splitter(function->getContext(), dropsMasks);
  for (Operation *op : ops)
    splitter.split(op);
  for (Operation *op : ops)
    op->dropAllReferences();
  for (Operation *op : ops)
    op->erase();
  return true;
}
