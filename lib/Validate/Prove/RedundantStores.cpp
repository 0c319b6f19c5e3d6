#include "Validate/Prove/RedundantStores.h"

#include "Validate/Lift/Dataflow.h"

#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Kind = Statement::Kind;

/// { First -> Second }: both access one cell, in this order, within one
/// iteration of the outer `shared` loops.
static isl::map findSameCell(const Program &program, const Statement &first,
                             const Statement &second, unsigned shared = 0) {
  // A view may be out of bounds where its buffer is not. So in the transformed
  // code, which must not trap, one access vouches only for the same view.
  if (program.side == Side::After)
    shared =
        std::max(shared, program.getSite(first.element->memref).getDepth());
  return program.getAddress(first)
      .apply_range(program.getAddress(second).reverse())
      .intersect(program.getPrecedence(first.op, second.op, shared));
}

/// All instances of the statements that `match`.
static std::vector<Runs> findRuns(const Program &program,
                                  function_ref<bool(const Statement &)> match) {
  std::vector<Runs> result;
  for (const Statement &statement : program.statements)
    if (match(statement))
      result.push_back({&statement, statement.site->domain});
  return result;
}

/// The `pairs` { First -> Second } between which none of `others` may touch the
/// memory of the first.
static isl::map keepUndisturbed(const Program &program, isl::map pairs,
                                const Statement &first, const Statement &second,
                                ArrayRef<Runs> others) {
  for (const auto &[between, instances] : others) {
    if (pairs.is_empty())
      break;
    if (std::optional<isl::map> overlap = program.findOverlap(first, *between))
      pairs = pairs.subtract(
          overlap->intersect(program.getPrecedence(first.op, between->op))
              .intersect_domain(pairs.domain())
              .intersect_range(instances)
              .apply_range(program.getPrecedence(between->op, second.op)));
  }
  return pairs;
}

static bool removeInstances(Statement &store, const isl::set &instances) {
  if (instances.is_empty())
    return false;
  store.domain = poly::coalesced(store.domain.subtract(instances));
  return true;
}

/// The instances of `store` that put back what was loaded from their cell.
static isl::set findSilent(Dataflow &flow, const Statement &store,
                           ArrayRef<Runs> writes) {
  const Program &program = flow.program;
  isl::set silent = isl::set::empty(store.domain.space());
  for (const Source &source : flow.findRegisterSources(store)) {
    const Statement *load = program.findStatement(source.value.getDefiningOp());
    if (!load || !load->subscripts ||
        load->element->memref != store.element->memref ||
        !promisesNoMore(store.op, load->op))
      continue;
    isl::map putBack = findSameCell(program, *load, store)
                           .intersect(source.instances.reverse());
    silent = silent.unite(
        keepUndisturbed(program, putBack, *load, store, writes).range());
  }
  return silent;
}

/// The instances of `store` at which writing its buffer does no harm. It may be
/// constant, unless one of the `real` stores, which are not silent, writes it.
static isl::set findWritable(const Program &program, const Statement &store,
                             ArrayRef<Runs> real) {
  const Buffer &buffer = *store.accesses.front().buffer;
  isl::set writable = isl::set::empty(store.domain.space());
  // Another thread may have written the cell since it was loaded.
  if (program.isRunByGroup && store.kind != Kind::Scratch)
    return writable;
  if (buffer.kind == Buffer::Kind::Allocation)
    return store.domain;
  for (const auto &[other, instances] : real) {
    if (other->accesses.front().buffer->identity != buffer.identity ||
        !other->site->predicates.empty() ||
        (buffer.kind == Buffer::Kind::Unknown &&
         !program.getSite(buffer.root).loops.empty()))
      continue;
    isl::set certain = instances.subtract(program.findBehindBarriers(*other));
    writable = writable.unite(store.domain.intersect_params(certain.params()));
    if (store.domain.is_subset(writable))
      return store.domain;
    writable = writable.unite(
        instances.apply(program.getPrecedence(other->op, store.op)));
  }
  return writable;
}

bool validate::removeSilentStores(Program &program, bool scratchOnly) {
  Dataflow flow(program);
  std::vector<Runs> writes = findRuns(program, std::mem_fn(&Statement::writes));
  std::vector<std::pair<Statement *, isl::set>> silent;
  std::vector<Runs> real;
  for (Statement &store : program.statements) {
    if (!store.isStore() || !store.subscripts || store.isStreamAccess() ||
        (scratchOnly && store.kind != Kind::Scratch))
      continue;
    silent.emplace_back(&store, findSilent(flow, store, writes));
    real.push_back({&store, store.domain.subtract(silent.back().second)});
  }
  bool changed = false;
  for (const auto &[store, instances] : silent)
    if (!instances.is_empty())
      changed |= removeInstances(
          *store, instances.intersect(findWritable(program, *store, real)));
  return changed;
}

/// How many of the outer loops `value` may vary with.
static unsigned countVaryingLoops(const Program &program, Value value) {
  unsigned count = 0;
  llvm::SetVector<Value> cone;
  cone.insert(value);
  for (size_t next = 0; next < cone.size(); ++next) {
    Operation *op = cone[next].getDefiningOp();
    if (op && getPurity(op) == Purity::Total)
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
  return removeInstances(store, keepUndisturbed(program, repeats, store, store,
                                                findRuns(program, isOtherWrite))
                                    .range());
}

/// Whether `statement` is a store that surely writes a cell which is known.
static bool isExactStore(const Statement &statement) {
  return statement.kind == Kind::Effect && statement.isStore() &&
         statement.subscripts && statement.accesses.front().cells &&
         statement.site->predicates.empty();
}

/// The instances of `store` that are overwritten before any of `readers` runs.
static isl::set findOverwritten(const Program &program, const Statement &store,
                                ArrayRef<Runs> readers, bool atOnce = false) {
  isl::set result = isl::set::empty(store.domain.space());
  for (const Statement &later : program.statements)
    if (store.subscripts && isExactStore(later) &&
        (!atOnce || later.site->loops == store.site->loops) &&
        (program.side == Side::Before
             ? later.getBase() == store.getBase()
             : later.element->memref == store.element->memref) &&
        promisesNoMore(store.op, later.op))
      result = result.unite(
          keepUndisturbed(program,
                          findSameCell(program, store, later,
                                       atOnce ? store.site->getDepth() : 0),
                          store, later, readers)
              .domain());
  return poly::coalesced(result);
}

static std::vector<Runs> findReaders(const Program &program) {
  return findRuns(program,
                  [](const Statement &other) { return !other.isStore(); });
}

isl::set validate::findOverwrittenAtOnce(const Program &program,
                                         const Statement &store) {
  return findOverwritten(program, store, findReaders(program), /*atOnce=*/true);
}

bool validate::removeSurplusStores(Program &program) {
  auto stores = llvm::make_filter_range(program.statements, isExactStore);
  std::vector<Runs> readers = findReaders(program);
  bool changed = false;
  for (Statement &store : stores)
    changed |= removeRepeats(program, store);
  for (Statement &store : stores)
    changed |= removeInstances(store, findOverwritten(program, store, readers));
  return changed;
}

isl::set validate::findSeen(const Program &program, const Runs &store,
                            std::vector<Runs> reads) {
  llvm::append_range(reads, findRuns(program, [](const Statement &other) {
                       return other.kind == Kind::Effect && !other.isStore();
                     }));
  Statement part = *store.statement;
  part.domain = store.instances;
  return store.instances.subtract(findOverwritten(program, part, reads));
}
