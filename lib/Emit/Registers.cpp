#include "Emit/Registers.h"

#include "Compatibility.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;

Registers::Registers(OpBuilder &builder, const NestModel &model,
                     const poly::Plan &plan, Invariants &invariants)
    : builder(builder), model(model), invariants(invariants),
      values(model.storageValues.size()) {
  for (const poly::Expansion &expansion : plan.expansions) {
    SmallVector<int64_t> shape;
    SmallVector<Value> sizes;
    for (const poly::Expansion::Dimension &dimension : expansion.dimensions) {
      bool isStatic = dimension.size.isConstant();
      shape.push_back(isStatic ? dimension.size.constant()
                               : ShapedType::kDynamic);
      if (!isStatic)
        sizes.push_back(invariants.compute(dimension.size));
    }
    Value scalar = model.storageValues[expansion.storage];
    Type element = model.getScalarType(expansion.storage);
    arrays[expansion.storage] = {
        &expansion,
        create<memref::AllocOp>(builder, scalar.getLoc(),
                                MemRefType::get(shape, element), sizes)};
  }
}

void Registers::freeArrays() {
  for (const auto &[storage, array] : arrays)
    create<memref::DeallocOp>(builder, array.memref.getLoc(), array.memref);
}

SmallVector<Value> Registers::get(ArrayRef<unsigned> storages) {
  return llvm::map_to_vector(storages, [&](unsigned storage) {
    return values[storage]
               ? values[storage]
               : invariants.getPlaceholder(model.getScalarType(storage));
  });
}

void Registers::set(ArrayRef<unsigned> storages, ValueRange newValues) {
  for (auto [storage, value] : llvm::zip_equal(storages, newValues))
    values[storage] = value;
}

SmallVector<Type> Registers::getTypes(ArrayRef<unsigned> storages) {
  return llvm::map_to_vector(
      storages, [&](unsigned storage) { return model.getScalarType(storage); });
}

BoundMap Registers::getElement(const Array &array,
                               const poly::Statement &statement,
                               ValueRange counters) {
  SmallVector<poly::Expr> subscripts;
  unsigned level = model.enclosingCounters.size();
  for (const poly::Expansion::Dimension &dimension :
       array.expansion->dimensions)
    subscripts.push_back((statement.counters[level++] - dimension.origin)
                             .floorDiv(dimension.step));
  return invariants.bind(subscripts, counters);
}

Value Registers::read(unsigned storage, const poly::Statement &statement,
                      ValueRange counters, Location location) {
  if (!isExpanded(storage))
    return get(storage).front();
  const Array &array = arrays.at(storage);
  auto [map, operands] = getElement(array, statement, counters);
  return create<affine::AffineLoadOp>(builder, location, array.memref, map,
                                      operands);
}

void Registers::write(unsigned storage, Value value,
                      const poly::Statement &statement, ValueRange counters,
                      Location location) {
  if (!isExpanded(storage)) {
    values[storage] = value;
    return;
  }
  const Array &array = arrays.at(storage);
  auto [map, operands] = getElement(array, statement, counters);
  create<affine::AffineStoreOp>(builder, location, value, array.memref, map,
                                operands);
}
