#include "Emit/StatementWriter.h"

#include "Analysis/Effects.h"
#include "Analysis/EnclosingContext.h"
#include "Compatibility.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

void StatementWriter::enter(AffineForOp loop) {
  counters.push_back(loop.getInductionVar());
  body = loop.getBody();
  rewriter.setInsertionPointToStart(body);
}

Value StatementWriter::multiply(const poly::StridedCounter &counter,
                                Location location) {
  auto apply = [&](const poly::Expr &expr, ValueRange dims) -> Value {
    auto [map, operands] = invariants.bind(expr, dims);
    return create<AffineApplyOp>(rewriter, location, map, operands);
  };
  Value multiple = apply(counter.multiple, counters);
  return apply(poly::Expr::loop(0) * counter.stride - counter.rest, multiple);
}

/// Adds `value` to `cache`. Its operands, if it has any, must be in `local`.
void StatementWriter::recompute(Value value, const poly::Statement &statement,
                                IRMapping &local, IRMapping &cache) {
  Operation *copy = nullptr;
  if (Operation *op = value.getDefiningOp()) {
    copy = rewriter.clone(*op, local);
    cache.map(op->getResults(), copy->getResults());
  } else {
    unsigned level = model.levels.lookup(value);
    boundCounters[value] = statement.counters[level];
    // Folding it into a subscript would expand the product again.
    if (auto parts = statement.strided.find(level);
        parts != statement.strided.end())
      return cache.map(value, multiply(parts->second, value.getLoc()));
    auto [map, operands] = invariants.bind(statement.counters[level], counters);
    if (map.getNumDims() != 1 || !map.isIdentity())
      copy = create<AffineApplyOp>(rewriter, value.getLoc(), map, operands);
    cache.map(value, copy ? copy->getResult(0) : operands.front());
  }
  if (auto apply = dyn_cast_if_present<AffineApplyOp>(copy))
    applies.push_back(apply);
}

Value StatementWriter::resolve(Value value, const poly::Statement &statement,
                               IRMapping &local) {
  if (auto held = model.registers.find(value); held != model.registers.end())
    return registers.read(held->second, statement, counters, value.getLoc());
  auto rematerialization = model.rematerialized.find(value);
  if (rematerialization == model.rematerialized.end())
    return value;
  if (rematerialization->second <= Rematerialization::Buffer)
    return invariants.hoist(value);
  IRMapping &cache =
      rematerialization->second == Rematerialization::AtUse ? local : unguarded;
  if (Value known = cache.lookupOrNull(value))
    return known;

  // A chain of pure code can be long, so this does not recurse along it.
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    bool isAtUse =
        model.rematerialized.lookup(next) == Rematerialization::AtUse;
    if (Value known = (isAtUse ? local : unguarded).lookupOrNull(next)) {
      local.map(pending.pop_back_val(), known);
      continue;
    }
    if (Operation *op = next.getDefiningOp())
      for (Value operand : op->getOperands()) {
        if (local.contains(operand))
          continue;
        if (model.rematerialized.lookup(operand) > Rematerialization::Buffer)
          pending.push_back(operand);
        else
          local.map(operand, resolve(operand, statement, local));
      }
    if (pending.back() != next)
      continue;
    OpBuilder::InsertionGuard guard(rewriter);
    if (Block *block = rewriter.getInsertionBlock(); !isAtUse && block != body)
      rewriter.setInsertionPoint(
          body->findAncestorOpInBlock(*block->getParentOp()));
    recompute(next, statement, local, isAtUse ? local : unguarded);
  }
  return cache.lookup(value);
}

void StatementWriter::forgetOtherCounters(const poly::Statement &statement) {
  Operation *place = model.code[statement.id].ops.empty()
                         ? nullptr
                         : model.code[statement.id].ops.front();
  auto differs = [&](const auto &bound) {
    unsigned level = model.levels.lookup(bound.first);
    return level < statement.counters.size() &&
           statement.counters[level] != bound.second &&
           (!place || Value(bound.first)
                          .getParentRegion()
                          ->isAncestor(place->getParentRegion()));
  };
  if (llvm::none_of(boundCounters, differs))
    return;
  unguarded.clear();
  boundCounters.clear();
}

Value StatementWriter::getValue(Value value, const poly::Statement &statement) {
  forgetOtherCounters(statement);
  IRMapping local;
  return resolve(value, statement, local);
}

void StatementWriter::redirectCells(const poly::Statement &statement,
                                    IRMapping &local) {
  for (auto [original, storage] : model.code[statement.id].cellAccesses) {
    if (!registers.holds(storage))
      continue;
    Operation *op = local.lookup(original);
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(op);
    if (Value stored = asElementAccess(op)->stored) {
      registers.write(storage, stored, statement, counters, op->getLoc());
      rewriter.eraseOp(op);
      continue;
    }
    Value loaded = registers.read(storage, statement, counters, op->getLoc());
    local.map(original->getResult(0), loaded);
    rewriter.replaceOp(op, loaded);
  }
}

void StatementWriter::write(const poly::Statement &statement) {
  const StatementCode &code = model.code[statement.id];
  auto isReplacedCell = [&](Value input) {
    return llvm::any_of(code.cellAccesses, [&](const auto &access) {
      return model.storageValues[access.second] == input &&
             registers.holds(access.second);
    });
  };
  forgetOtherCounters(statement);
  IRMapping local;
  for (Value input : code.inputs)
    if (!isReplacedCell(input))
      local.map(input, resolve(input, statement, local));
  for (Operation *op : code.ops)
    rewriter.clone(*op, local);
  for (Value size : code.invariantSizes) {
    Operation *copy = local.lookup(size).getDefiningOp();
    local.map(size, invariants.hoist(size));
    rewriter.replaceOp(copy, local.lookup(size));
  }
  redirectCells(statement, local);

  auto assign = [&](Value target, Value source) {
    registers.write(model.registers.lookup(target),
                    local.lookupOrDefault(source), statement, counters,
                    code.location);
  };
  for (Value output : code.outputs)
    assign(output, output);
  for (const Transfer &transfer : code.transfers)
    assign(transfer.target, transfer.source);
}

static bool productsFit(Operation *access, AffineMap map, ValueRange operands) {
  IndexReader reader(access);
  poly::Scop around;
  readEnclosingContext(access, reader, around);
  auto subscripts = reader.read(map, operands);
  return subscripts && llvm::all_of(*subscripts, [&](const poly::Expr &expr) {
           return reader.getRanges().partsFit(expr);
         });
}

template <typename Access>
static void foldInto(Access access, RewriterBase &rewriter) {
  AffineMap map = access.getAffineMap();
  SmallVector<Value> operands = access.getMapOperands();
  fullyComposeAffineMapAndOperands(&map, &operands);
  // MLIR simplifies semi-affine maps less reliably.
  if (!llvm::all_of(map.getResults(), std::mem_fn(&AffineExpr::isPureAffine)))
    return;
  // `2 * (i - n)` may be small where `2 * n` overflows.
  if (multiplies(access.getAffineMap()) && !productsFit(access, map, operands))
    return;
  canonicalizeMapAndOperands(&map, &operands);
  rewriter.modifyOpInPlace(access, [&] {
    access.setMap(reassociate(map));
    access.getIndicesMutable().assign(operands);
  });
}

void StatementWriter::foldSubscripts() {
  for (AffineApplyOp apply : llvm::reverse(applies)) {
    for (Operation *user : llvm::to_vector(apply->getUsers())) {
      if (auto load = dyn_cast<AffineLoadOp>(user))
        foldInto(load, rewriter);
      else if (auto store = dyn_cast<AffineStoreOp>(user))
        foldInto(store, rewriter);
    }
    if (apply->use_empty())
      rewriter.eraseOp(apply);
  }
}
