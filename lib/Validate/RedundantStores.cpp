#include "Validate/RedundantStores.h"

#include "Validate/Dataflow.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Kind = Statement::Kind;

/// { First -> Second }: both access one cell, in this order.
static isl::map findSameCell(const Program &program, const Statement &first,
                             const Statement &second) {
  return program.getAddress(first)
      .apply_range(program.getAddress(second).reverse())
      .intersect(program.getPrecedence(first.op, second.op));
}

/// The `pairs` { First -> Second } between which no statement that `interferes`
/// may touch the memory of the first.
static isl::map
keepUndisturbed(const Program &program, isl::map pairs, const Statement &first,
                const Statement &second,
                function_ref<bool(const Statement &)> interferes) {
  for (const Statement &between : program.statements) {
    if (!interferes(between))
      continue;
    if (pairs.is_empty())
      break;
    if (std::optional<isl::map> overlap = program.findOverlap(first, between))
      pairs = pairs.subtract(
          overlap->intersect(program.getPrecedence(first.op, between.op))
              .intersect_domain(pairs.domain())
              .intersect_range(between.site->domain)
              .apply_range(program.getPrecedence(between.op, second.op)));
  }
  return pairs;
}

static bool removeInstances(Statement &store, const isl::set &instances) {
  if (instances.is_empty())
    return false;
  store.domain = store.domain.subtract(instances).coalesce();
  return true;
}

bool validate::removeSilentStores(Program &program, bool scratchOnly) {
  Dataflow flow(program);
  bool changed = false;
  for (Statement &store : program.statements) {
    if (!store.isStore() || !store.subscripts ||
        (scratchOnly && store.kind != Kind::Scratch))
      continue;
    for (const Source &source : flow.findRegisterSources(store)) {
      const Statement *load =
          program.findStatement(source.value.getDefiningOp());
      if (!load || !load->subscripts ||
          load->element->memref != store.element->memref)
        continue;
      isl::map putBack = findSameCell(program, *load, store)
                             .intersect(source.instances.reverse());
      changed |= removeInstances(
          store, keepUndisturbed(program, putBack, *load, store,
                                 std::mem_fn(&Statement::writes))
                     .range());
    }
  }
  return changed;
}

/// How many of the outer loops `value` may vary with.
static unsigned countVaryingLoops(const Program &program, Value value) {
  unsigned count = 0;
  llvm::SetVector<Value> cone;
  cone.insert(value);
  for (size_t next = 0; next < cone.size(); ++next) {
    Operation *op = cone[next].getDefiningOp();
    if (op && isHarmless(op))
      cone.insert(op->operand_begin(), op->operand_end());
    else
      count = std::max(count, program.getSite(cone[next]).getDepth());
  }
  return count;
}

static bool removeRepeats(const Program &program, Statement &store) {
  unsigned depth = store.site->getDepth();
  isl::map repeats =
      findSameCell(program, store, store)
          .intersect(
              equateLeading(program.context, depth, depth,
                            countVaryingLoops(program, store.element->stored)));
  auto isOtherWrite = [&](const Statement &other) {
    return &other != &store && other.writes();
  };
  return removeInstances(
      store,
      keepUndisturbed(program, repeats, store, store, isOtherWrite).range());
}

static bool removeOverwritten(const Program &program, Statement &store,
                              const Statement &later) {
  auto mayRead = [](const Statement &other) { return !other.isStore(); };
  return removeInstances(
      store, keepUndisturbed(program, findSameCell(program, store, later),
                             store, later, mayRead)
                 .domain());
}

bool validate::removeSurplusStores(Program &program) {
  llvm::MapVector<Value, SmallVector<Statement *>> storesOfMemref;
  for (Statement &statement : program.statements)
    if (statement.kind == Kind::Effect && statement.isStore() &&
        statement.subscripts && statement.accesses.front().cells &&
        statement.site->predicates.empty())
      storesOfMemref[statement.element->memref].push_back(&statement);
  bool changed = false;
  for (const auto &[memref, stores] : storesOfMemref) {
    for (Statement *store : stores)
      changed |= removeRepeats(program, *store);
    for (Statement *store : stores)
      for (const Statement *later : stores)
        changed |= removeOverwritten(program, *store, *later);
  }
  return changed;
}
