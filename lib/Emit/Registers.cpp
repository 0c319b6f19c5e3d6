#include "Emit/Registers.h"

#include "Compatibility.h"
#include "Model/Scalars.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;

Registers::Registers(OpBuilder &builder, const NestModel &model,
                     const poly::Nests &plan, Invariants &invariants)
    : builder(builder), model(model), invariants(invariants),
      values(model.storageValues.size()) {
  for (const poly::Expansion &expansion : plan.expansions)
    arrays[expansion.storage] = {
        &expansion,
        allocateArray(builder, model.storageValues[expansion.storage].getLoc(),
                      expansion, model.getScalarType(expansion.storage),
                      invariants)};
}

static bool isWrittenInEachIteration(unsigned storage,
                                     const poly::PerfectNest &perfect,
                                     const NestModel &model) {
  auto writes = [&](const poly::Statement &statement) {
    return model.code[statement.id].predicates.empty() &&
           llvm::any_of(model.scop.bodies[statement.id].accesses,
                        [&](const poly::Access &access) {
                          return access.writes && access.storage == storage;
                        });
  };
  return llvm::any_of(perfect.body, [&](const poly::GuardNode &node) {
    return node.block &&
           llvm::any_of(perfect.blocks[*node.block].statements, writes);
  });
}

void Registers::enterNest(const poly::PerfectNest &perfect) {
  Operation *root = model.loops.front();
  for (const poly::Scratch &planned : perfect.scratch) {
    unsigned storage = planned.storage;
    Held held{ScratchBuffer(builder, root, planned,
                            model.getScalarType(storage), invariants),
              {},
              isWrittenInEachIteration(storage, perfect, model)};
    if (!model.scop.isPrivate(storage)) {
      held.cell = held.buffer.getCell({});
      held.cell.store(builder, root->getLoc(), values[storage]);
    }
    values[storage] = nullptr;
    scratch.emplace(storage, std::move(held));
  }
}

void Registers::loadEagerly(unsigned storage) {
  values[storage] = scratch.at(storage).cell.load(
      builder, model.storageValues[storage].getLoc());
  eagerLoads.push_back(values[storage].getDefiningOp());
}

void Registers::enterBody(ValueRange counters) {
  for (auto &[storage, held] : scratch) {
    held.cell = held.buffer.getCell(counters);
    if (held.isCached)
      loadEagerly(storage);
  }
}

void Registers::leaveBody() {
  for (auto &[storage, held] : scratch) {
    if (held.isCached)
      held.cell.store(builder, model.storageValues[storage].getLoc(),
                      values[storage]);
    values[storage] = nullptr;
  }
}

void Registers::leaveNest(const poly::PerfectNest &perfect) {
  for (auto &[storage, held] : scratch) {
    if (!model.scop.isPrivate(storage))
      loadEagerly(storage);
    held.buffer.free(builder);
  }
  scratch.clear();
  perfect.forEachStatement([&](const poly::Statement &statement) {
    for (const poly::Access &access : model.scop.bodies[statement.id].accesses)
      if (access.writes && access.storage &&
          model.scop.isPrivate(*access.storage) &&
          !perfect.escapes(*access.storage))
        values[*access.storage] = nullptr;
  });
}

void Registers::freeArrays() {
  for (const auto &[storage, array] : arrays)
    freeScratch(builder, array.memref);
}

Value Registers::getStandIn(Type type) {
  // A runtime may count the references to a token, which poison would break.
  if (!fitsInMemory(type) && !isa<ShapedType>(type))
    for (Value init : affine::AffineForOp(model.loops.front()).getInits())
      if (init.getType() == type)
        return init;
  return invariants.getPlaceholder(type);
}

SmallVector<Value> Registers::get(ArrayRef<unsigned> storages) {
  return llvm::map_to_vector(storages, [&](unsigned storage) {
    return values[storage] ? values[storage]
                           : getStandIn(model.getScalarType(storage));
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
  for (size_t k = 0; k < array.expansion->dimensions.size(); ++k)
    subscripts.push_back(array.expansion->subscriptOf(
        statement, model.enclosingCounters.size(), k));
  return invariants.bind(subscripts, counters);
}

Value Registers::read(unsigned storage, const poly::Statement &statement,
                      ValueRange counters, Location location) {
  if (!values[storage] && isInScratch(storage))
    return scratch.at(storage).cell.load(builder, location);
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
  if (isWrittenThrough(storage))
    scratch.at(storage).cell.store(builder, location, value);
  if (!isExpanded(storage)) {
    values[storage] = value;
    return;
  }
  const Array &array = arrays.at(storage);
  auto [map, operands] = getElement(array, statement, counters);
  create<affine::AffineStoreOp>(builder, location, value, array.memref, map,
                                operands);
}
