#include "Model/StatementBodies.h"

#include "Analysis/Calls.h"
#include "Analysis/Threads.h"
#include "Model/Cells.h"
#include "Model/FlatSubscripts.h"
#include "Model/Scalars.h"
#include "Model/SharedRegisters.h"
#include "Model/Subscripts.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace polyperfect;
using Kind = poly::StatementBody::Kind;

unsigned BodyBuilder::addRegister(Value value, unsigned scope) {
  model.scop.storages.push_back(
      {poly::Origin::Exclusive, true, scope, isPlainData(value.getType())});
  describeScalar(model.scop.storages.back(), value.getType(), tree.getRoot());
  model.scop.storages.back().isTensor &= request.tensors == Tensors::Buffers;
  model.storageValues.push_back(value);
  return model.registers[value] = model.storageValues.size() - 1;
}

unsigned BodyBuilder::storageFor(const Buffer &buffer) {
  auto [known, isNew] =
      buffers.try_emplace(buffer.identity, model.storageValues.size());
  if (!isNew)
    return known->second;
  poly::Storage storage{buffer.origin};
  // In the nest, each iteration's results are distinct only from each other.
  if (buffer.distinctGroup && !tree.defines(buffer.root))
    storage.distinctGroup =
        distinctGroups
            .try_emplace(buffer.distinctGroup, distinctGroups.size() + 1)
            .first->second;
  if (affine::AffineForOp scope = findScopeOfCell(buffer.root, tree)) {
    storage.scope = model.scop.enclosing.size();
    for (Operation *op = scope; tree.isMember(op); op = op->getParentOp())
      *storage.scope += isa<affine::AffineForOp>(op);
    storage.isExpandable = true;
    describeScalar(storage, getElementTypeOrSelf(buffer.root), tree.getRoot());
  }
  model.scop.storages.push_back(storage);
  model.storageValues.push_back(buffer.root);
  return known->second;
}

Kind BodyBuilder::classify(const StatementCode &code) const {
  if (code.isCandidate) {
    // What is computed at its use must keep its domain, as a load does.
    Operation *op = code.ops.front();
    return isSafeToSpeculate(op) &&
                   llvm::none_of(op->getOperands(),
                                 [&](Value operand) {
                                   return findRematerialization(
                                              operand, model.rematerialized,
                                              tree) == Rematerialization::AtUse;
                                 })
               ? Kind::Pure
               : Kind::Load;
  }
  auto isRematerialized = [&](Value value) {
    return findRematerialization(value, model.rematerialized, tree).has_value();
  };
  auto isSimple = [&](Operation *op) {
    if (std::optional<ElementAccess> access = asElementAccess(op))
      return isRematerialized(access->memref) &&
             llvm::all_of(access->operands, isRematerialized);
    return isSafeToSpeculate(op) &&
           llvm::all_of(op->getOperandTypes(), isPlainData);
  };
  return code.predicates.empty() && llvm::all_of(code.ops, isSimple)
             ? Kind::Simple
             : Kind::General;
}

void BodyBuilder::addRead(Value value, poly::StatementBody &body) {
  if (auto owner = owners.find(value.getDefiningOp());
      owner != owners.end() && !model.registers.count(value)) {
    auto [number, depth] = owner->second;
    if (model.scop.bodies[number].kind != Kind::Pure)
      rejectCarriedTensor(value, request.tensors);
    // What makes a tensor is repeated, so it cannot read from an array.
    if (isa<TensorType>(value.getType()))
      for (const poly::Access &operand : model.scop.bodies[number].accesses)
        model.scop.storages[*operand.storage].isExpandable = false;
    model.code[number].outputs.push_back(value);
    model.scop.bodies[number].accesses.push_back(
        {addRegister(value, depth), /*reads=*/false, /*writes=*/true});
  }
  if (auto known = model.registers.find(value); known != model.registers.end())
    body.accesses.push_back({known->second, /*reads=*/true, /*writes=*/false});
}

void BodyBuilder::addUses(StatementCode &code, poly::StatementBody &body) {
  llvm::SmallDenseSet<Value, 8> seen;
  auto use = [&](Value value) {
    bool isInput = owners.count(value.getDefiningOp()) ||
                   model.rematerialized.count(value) ||
                   model.registers.count(value);
    if (!isInput || !seen.insert(value).second)
      return;
    code.inputs.push_back(value);
    addRead(value, body);
  };
  body.size = 0;
  for (Operation *top : code.ops)
    top->walk([&](Operation *op) {
      ++body.size;
      llvm::for_each(op->getOperands(), use);
      auto size = dyn_cast<memref::DimOp>(op);
      if (size && tree.defines(size.getSource()) && resolveDim(size) &&
          reader.isInvariant(size))
        code.invariantSizes.push_back(size);
    });
  for (const Predicate &predicate : code.predicates)
    addRead(predicate.condition, body);
  for (const Transfer &transfer : code.transfers) {
    use(transfer.source);
    body.accesses.push_back({model.registers.lookup(transfer.target),
                             /*reads=*/false, /*writes=*/true});
  }
}

BranchTest polyperfect::readTestsAround(Operation *op, Operation *top,
                                        IndexReader &reader) {
  BranchTest all{{}, /*isExact=*/true};
  for (; op != top; op = op->getParentOp()) {
    BranchTest test = reader.readTest(*op->getParentRegion());
    all.condition.add(test.condition);
    all.isExact &= test.isExact;
  }
  return all;
}

/// Nothing for a memref that a callee gets from anywhere.
std::optional<Buffer> BodyBuilder::findBufferOf(Value memref) const {
  Buffer buffer = findBuffer(memref, request.distinctArgs);
  while (reader.isInCallee(buffer.root)) {
    Value actual = reader.getActual(buffer.root);
    if (actual == buffer.root)
      return buffer.origin == poly::Origin::Global ||
                     buffer.origin == poly::Origin::Exclusive
                 ? std::optional(buffer)
                 : std::nullopt;
    buffer = findBuffer(actual, request.distinctArgs);
  }
  return buffer;
}

void BodyBuilder::addSubscripts(Operation *op, const Buffer &buffer,
                                poly::Access &access) {
  ElementAccess element = *asElementAccess(op);
  auto &subscripts = access.subscripts;
  subscripts = readSubscripts(element, buffer.root, reader, access.mayWrap);
  auto type = dyn_cast<MemRefType>(buffer.root.getType());
  if (!type || !type.getLayout().isIdentity()) {
    auto [known, isNew] = areOneToOne.try_emplace(buffer.root.getType());
    if (isNew)
      known->second = isOneToOne(known->first, request.maxOperations / 16 + 1);
    if (!known->second)
      subscripts.clear();
  }
  if (!llvm::is_contained(subscripts, std::nullopt))
    return;

  Value memref = reader.getActual(element.memref);
  while (memref != buffer.root && getSameElements(memref))
    memref = reader.getActual(getSameElements(memref));
  if (memref != buffer.root)
    return;
  Operation *statement =
      reader.getFrames().empty() ? op : reader.getFrames().front().call;
  while (!tree.isMember(statement->getParentOp()))
    statement = statement->getParentOp();
  for (unsigned dimension = 0; dimension < type.getRank(); ++dimension) {
    std::optional<Delinearized> parts =
        subscripts[dimension]
            ? std::nullopt
            : delinearize(op, dimension, statement, reader, request);
    if (!parts)
      continue;
    std::vector<Radix> &all = radices[*access.storage];
    size_t position = type.getRank();
    auto same = all.begin();
    for (; same != all.end() &&
           (same->dimension != dimension || same->sizes != parts->sizes);
         ++same)
      position += same->sizes.size() + 1;
    if (same == all.end())
      all.push_back({dimension, parts->sizes});
    subscripts.resize(
        std::max(subscripts.size(), position + parts->digits.size()));
    llvm::copy(parts->digits, subscripts.begin() + std::ptrdiff_t(position));
  }
}

/// Where all accesses to a buffer have digits, those replace their subscript.
void BodyBuilder::dropUnknownSubscripts() {
  for (unsigned storage : llvm::make_first_range(radices)) {
    SmallVector<std::vector<std::optional<poly::Expr>> *> lists;
    for (poly::StatementBody &body : model.scop.bodies)
      for (poly::Access &access : body.accesses)
        if (access.storage == storage && !access.subscripts.empty())
          lists.push_back(&access.subscripts);
    for (int64_t k =
             cast<MemRefType>(model.storageValues[storage].getType()).getRank();
         k-- > 0;)
      if (llvm::none_of(lists, [&](auto *list) { return (*list)[k]; }) &&
          llvm::any_of(radices[storage],
                       [&](Radix &radix) { return radix.dimension == k; }))
        for (auto *list : lists)
          list->erase(list->begin() + k);
  }
}

std::pair<poly::Access, bool> BodyBuilder::readAccess(const Effect &effect,
                                                      Operation *top) {
  auto [condition, isCertain] = readTestsAround(effect.op, top, reader);
  poly::Access access{
      std::nullopt, /*reads=*/true, effect.writes, {}, std::move(condition)};
  std::optional<Buffer> found =
      effect.memref ? findBufferOf(effect.memref) : std::nullopt;
  if (!found)
    return {std::move(access), isCertain};
  const Buffer &buffer = *found;
  access.storage = storageFor(buffer);
  if (std::optional<ElementAccess> element = asElementAccess(effect.op)) {
    access.reads = !element->stored;
    // A memref that is computed in the nest may slide over its buffer.
    if (!model.scop.storages[*access.storage].scope &&
        ((buffer.origin != poly::Origin::Unknown && !buffer.distinctGroup) ||
         !tree.defines(buffer.root)))
      addSubscripts(effect.op, buffer, access);
  }
  return {std::move(access), isCertain};
}

/// `around` are the tests around the calls that lead to `op`.
void BodyBuilder::addEffects(Operation *op, const BranchTest &around,
                             StatementCode &code, poly::StatementBody &body) {
  bool isInCallee = !reader.getFrames().empty();
  for (const Effect &effect : collectEffects(op)) {
    if (Block *callee =
            callees && !effect.memref ? callees->getBody(effect.op) : nullptr) {
      BranchTest tests = readTestsAround(effect.op, op, reader);
      tests = {tests.condition & around.condition,
               tests.isExact && around.isExact};
      reader.enterCall({effect.op, callee});
      for (Operation &inner : *callee)
        addEffects(&inner, tests, code, body);
      reader.leaveCall();
      continue;
    }
    // No other call sees what a callee allocates.
    if (std::optional<Buffer> buffer = isInCallee && effect.memref
                                           ? findBufferOf(effect.memref)
                                           : std::nullopt;
        buffer && buffer->origin == poly::Origin::Exclusive &&
        reader.isInCallee(buffer->root))
      continue;
    auto [access, isCertain] = readAccess(effect, op);
    Operation *accessor =
        isInCallee ? reader.getFrames().front().call : effect.op;
    if (isInCallee)
      access.condition.add(around.condition);
    code.accessors.emplace_back(accessor, body.accesses.size());
    if (!isCertain || !around.isExact)
      code.uncertainAccessors.push_back(accessor);
    if (access.storage && model.scop.storages[*access.storage].scope)
      code.cellAccesses.emplace_back(effect.op, *access.storage);
    body.accesses.push_back(std::move(access));
  }
}

bool BodyBuilder::mayTrap(const StatementCode &code) const {
  auto isComputedHere = [&](Value value) {
    return model.rematerialized.lookup(value) == Rematerialization::AtUse;
  };
  return llvm::any_of(code.ops, polyperfect::mayTrap) ||
         llvm::any_of(code.inputs, isComputedHere) ||
         !code.predicates.empty(); // A branch on poison is undefined.
}

/// If a statement may not return, makes it conflict with all that may trap.
void BodyBuilder::addProgress() {
  auto stops = llvm::map_to_vector(model.code, [&](const StatementCode &code) {
    return llvm::any_of(
        code.ops, [&](Operation *op) { return mayNotReturn(op, callees); });
  });
  if (!llvm::is_contained(stops, true))
    return;
  unsigned progress = model.storageValues.size();
  model.scop.storages.push_back({poly::Origin::Progress});
  model.storageValues.emplace_back();
  for (auto [body, code, mayStop] :
       llvm::zip(model.scop.bodies, model.code, stops))
    if (mayStop || mayTrap(code))
      body.accesses.push_back({progress, /*reads=*/true, mayStop});
}

/// Only the plan can tell whether the body of a leaf gets a guard.
void BodyBuilder::markConvergence(const StatementCode &code,
                                  poly::StatementBody &body) const {
  for (Operation *op : code.ops) {
    Operation *convergent = findConvergent(op, request.calls);
    if (!convergent)
      continue;
    if (!tree.isLeaf(op->getParentOp()) || !code.predicates.empty())
      throw Obstacle{convergent->getLoc(),
                     "threads may have to reach this '" +
                         convergent->getName().getStringRef().str() +
                         "' together, so it can be neither sunk nor guarded"};
    body.isConvergent = true;
  }
}

unsigned BodyBuilder::add(StatementCode code, unsigned depth, bool isStart) {
  unsigned number = model.code.size();
  poly::StatementBody body{isStart ? Kind::Start : classify(code)};
  // What these write is read only where the predicates hold.
  if (body.kind == Kind::Start || body.kind == Kind::Pure)
    code.predicates.clear();
  markConvergence(code, body);
  addUses(code, body);
  for (Operation *op : code.ops) {
    addEffects(op, {{}, /*isExact=*/true}, code, body);
    auto loop = dyn_cast<affine::AffineForOp>(op->getParentOp());
    if (!loop || !tree.isLeaf(loop))
      owners[op] = {number, depth};
  }
  if (isStart)
    for (auto [op, cell] : code.cellAccesses)
      model.scop.storages[cell].isRegister = true;
  model.scop.bodies.push_back(std::move(body));
  model.code.push_back(std::move(code));
  return number;
}
