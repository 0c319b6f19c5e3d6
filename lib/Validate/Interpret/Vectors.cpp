#include "Validate/Interpret/Execution.h"
#include "Validate/Lift/Reductions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static constexpr int64_t kMaxLanes = 4096;

static SmallVector<int64_t> getLanePosition(VectorType type, int64_t lane) {
  return delinearize(lane, computeStrides(type.getShape()));
}

Scalar Interpreter::makeVector(std::vector<Scalar> lanes) {
  charge(lanes.size());
  vectors.push_back(std::move(lanes));
  return {Scalar::Kind::Vector, static_cast<int64_t>(vectors.size()) - 1};
}

/// What is no vector is the same in each lane: a scalar, poison or unknown.
Scalar Interpreter::getLane(Scalar vector, int64_t lane) const {
  return vector.kind == Scalar::Kind::Vector ? vectors[vector.bits][lane]
                                             : vector;
}

Scalar Interpreter::digestVector(Scalar vector) const {
  if (vector.kind != Scalar::Kind::Vector)
    return vector;
  uint64_t hash = 0;
  for (Scalar lane : vectors[vector.bits]) {
    if (!lane.isCertain())
      return {};
    hash = mix(hash, lane.bits);
  }
  return Scalar::known(static_cast<int64_t>(hash));
}

Scalars Interpreter::runTransfer(Operation *op, const Transfer &transfer) {
  Scalar memref = values.lookup(transfer.memref);
  Integers start = apply(transfer.start, transfer.operands);
  Integers shape(memory.getShape(memref));
  std::vector<Scalar> lanes;
  for (int64_t lane = 0; lane < transfer.type.getNumElements(); ++lane) {
    Integers subscripts = start;
    bool runs = true;
    for (auto [offset, dim, isClipped] :
         llvm::zip(getLanePosition(transfer.type, lane), transfer.dims,
                   transfer.isClipped)) {
      if (dim && llvm::AddOverflow(subscripts[*dim], offset, subscripts[*dim]))
        abandon("index arithmetic overflows");
      runs &= !isClipped || subscripts[*dim] < shape[*dim];
    }
    if (transfer.mask) {
      Scalar flag = getLane(values.lookup(transfer.mask), lane);
      if (!flag.isCertain())
        abandon("a mask cannot be computed");
      runs &= flag.bits != 0;
    }
    // What `vector.load` does past the end depends on the target.
    if (runs && !shape.empty() && subscripts.back() >= shape.back() &&
        isNamed(op, "vector", "load store"))
      abandon("a vector leaves its memref");
    std::optional<Scalar> stored;
    if (transfer.stored)
      stored = getLane(values.lookup(transfer.stored), lane);
    lanes.push_back(runs ? access(op, memref, subscripts, stored)
                         : getLane(values.lookup(transfer.padding), lane));
  }
  return {makeVector(std::move(lanes))};
}

Scalars Interpreter::runReduction(Operation *op) {
  auto reduction = cast<vector::ReductionOp>(op);
  Type type = reduction.getType();
  Location location = op->getLoc();
  Block block;
  block.addArguments({type, type}, {location, location});
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&block);
  Operation *combiner =
      vector::makeArithReduction(builder, location, reduction.getKind(),
                                 block.getArgument(0), block.getArgument(1))
          .getDefiningOp();
  if (!options.isTransformed && !isAssociative(combiner))
    return {Scalar()};
  Scalar vector = values.lookup(reduction.getVector());
  std::optional<Scalar> result;
  if (reduction.getAcc())
    result = values.lookup(reduction.getAcc());
  for (int64_t lane = 0;
       lane < reduction.getSourceVectorType().getNumElements(); ++lane)
    result = result ? compute(combiner, {*result, getLane(vector, lane)})
                    : getLane(vector, lane);
  return {result.value()};
}

Scalars Interpreter::runVectorOp(Operation *op) {
  auto isTooLarge = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return vector &&
           (vector.isScalable() || vector.getNumElements() > kMaxLanes);
  };
  Scalars operands = get(op->getOperands());
  if (llvm::any_of(op->getOperandTypes(), isTooLarge) ||
      llvm::any_of(op->getResultTypes(), isTooLarge))
    abandon("a vector is scalable, or too large");
  auto [transfer, isNew] = transfers.try_emplace(op);
  if (isNew)
    transfer->second = asTransfer(op);
  if (transfer->second)
    return runTransfer(op, *transfer->second);
  if (isa<vector::ReductionOp>(op))
    return runReduction(op);

  // The first lane of the part that an extraction or an insertion names.
  auto getStart = [&](Value whole) -> std::optional<int64_t> {
    ArrayRef<int64_t> position =
        op->getAttrOfType<DenseI64ArrayAttr>("static_position");
    if (llvm::any_of(position, [](int64_t lane) { return lane < 0; }))
      return std::nullopt;
    return linearize(
        position,
        ArrayRef(computeStrides(cast<VectorType>(whole.getType()).getShape()))
            .take_front(position.size()));
  };
  auto countLanes = [](Value value) {
    auto vector = dyn_cast<VectorType>(value.getType());
    return vector ? vector.getNumElements() : 1;
  };
  auto tabulate = [&](function_ref<Scalar(int64_t)> getOwn) -> Scalars {
    if (!isa<VectorType>(op->getResult(0).getType()))
      return {getOwn(0)};
    std::vector<Scalar> lanes;
    for (int64_t lane : llvm::seq(countLanes(op->getResult(0))))
      lanes.push_back(getOwn(lane));
    return {makeVector(std::move(lanes))};
  };
  auto getPosition = [&](int64_t lane) {
    return getLanePosition(cast<VectorType>(op->getResult(0).getType()), lane);
  };

  if (isLanewise(op))
    return tabulate([&](int64_t lane) {
      return compute(op, llvm::map_to_vector(operands, [&](Scalar operand) {
                       return getLane(operand, lane);
                     }));
    });
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    if (auto dense = dyn_cast<DenseIntOrFPElementsAttr>(constant.getValue());
        dense && (indexWidth == 64 || !dense.getElementType().isIndex()))
      return tabulate([&](int64_t lane) {
        return evaluateConstant(dense.getValues<Attribute>()[lane],
                                dense.getElementType());
      });
  if (isNamed(op, "vector", "step"))
    return tabulate(Scalar::known);
  if (isNamed(op, "vector", "shape_cast"))
    return operands;
  if (isNamed(op, "vector", "from_elements"))
    return tabulate([&](int64_t lane) { return operands[lane]; });
  if (isNamed(op, "vector", "broadcast splat"))
    return tabulate([&](int64_t lane) {
      auto source = dyn_cast<VectorType>(op->getOperand(0).getType());
      if (!source)
        return operands.front();
      int64_t own = 0;
      SmallVector<int64_t> position = getPosition(lane);
      for (auto [place, size] :
           llvm::zip(ArrayRef(position).take_back(source.getRank()),
                     source.getShape()))
        own = (own * size) + (place % size);
      return getLane(operands.front(), own);
    });
  if (isNamed(op, "vector", "create_mask") &&
      cast<VectorType>(op->getResult(0).getType()).getRank() != 0)
    return tabulate([&](int64_t lane) {
      return makeScalar(IntegerType::get(op->getContext(), 1),
                        llvm::all_of_zip(getPosition(lane),
                                         getIntegers(op->getOperands()),
                                         std::less<>()));
    });
  if (isNamed(op, "vector", "extract"))
    if (std::optional<int64_t> start = getStart(op->getOperand(0)))
      return tabulate(
          [&](int64_t lane) { return getLane(operands[0], *start + lane); });
  if (isNamed(op, "vector", "insert"))
    if (std::optional<int64_t> start = getStart(op->getOperand(1)))
      return tabulate([&](int64_t lane) {
        return lane >= *start && lane < *start + countLanes(op->getOperand(0))
                   ? getLane(operands[0], lane - *start)
                   : getLane(operands[1], lane);
      });
  if (isNamed(op, "ub", "poison"))
    return {Scalar::poison()};
  if (getPurity(op) != Purity::Total)
    abandon("an operation is not understood");
  return {};
}
