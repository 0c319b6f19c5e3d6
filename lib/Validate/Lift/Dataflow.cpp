#include "Validate/Lift/Dataflow.h"

#include "Validate/Lift/FlatLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "polyhedral/Isl/Coalesce.h"

#include <isl/flow.h>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Kind = Statement::Kind;

/// Copies are followed on the machine's stack.
static constexpr size_t kMaxCopyChain = 512;

static Operation *getOwner(Value value) {
  Operation *op = value.getDefiningOp();
  return op ? op : value.getParentBlock()->getParentOp();
}

Source Dataflow::use(const Site &site, Value value) const {
  unsigned depth = program.getSite(value).getDepth();
  return {value, equateLeading(program.context, site.getDepth(), depth, depth)
                     .intersect_domain(site.domain)};
}

void Dataflow::append(Sources &sources, Value value,
                      const isl::map &instances) {
  if (instances.is_empty())
    return;
  for (Source &source : sources) {
    if (source.value == value) {
      source.instances = poly::coalesced(source.instances.unite(instances));
      return;
    }
  }
  sources.push_back({value, poly::coalesced(instances)});
}

bool Dataflow::isRegisterCopy(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return program.reader
        .readCondition(select.getCondition(), program.getSite(value).getDepth())
        .has_value();
  auto argument = dyn_cast<BlockArgument>(value);
  return program.isLifted(getOwner(value)) &&
         (!argument ||
          llvm::is_contained(Carried(getOwner(value)).arguments, argument));
}

/// Returns false if `copy` is being expanded already.
bool Dataflow::enter(Value copy, Operation *withinLoop) {
  if (expanding.size() > kMaxCopyChain)
    giveUp(program.side, getOwner(copy),
           "a chain of copies is longer than the limit of " +
               std::to_string(kMaxCopyChain));
  return expanding.insert({copy, withinLoop}).second;
}

/// Follows `start` through all copies but loads. Given a loop, it stops at the
/// loop's own arguments and at values from outside. It also stops at a cycle.
Sources Dataflow::expandRegisters(const Source &start, Operation *withinLoop) {
  Value value = start.value;
  if (!isRegisterCopy(value) ||
      (withinLoop && !withinLoop->isProperAncestor(getOwner(value))))
    return {start};
  const Sources &next = step(value);
  if (!enter(value, withinLoop))
    return {start};
  Sources result;
  for (const Source &source : next) {
    isl::map instances = start.instances.apply_range(source.instances);
    if (!instances.is_empty())
      for (const Source &end :
           expandRegisters({source.value, instances}, withinLoop))
        append(result, end.value, end.instances);
  }
  expanding.erase({value, withinLoop});
  return result;
}

// An iteration that yields the old value is no update. That makes the argument
// a cell which holds its last update, and spares a transitive closure.
Sources Dataflow::stepThroughLoop(Value copy, Operation *loop,
                                  unsigned position) {
  Carried carried(loop);
  Value argument = carried.arguments[position];
  const Site &inside = program.getSite(carried.body),
             &site = program.getSite(copy);
  auto found = updates.find(argument.getAsOpaquePointer());
  if (found == updates.end()) {
    Updates all{{}, isl::set::empty(inside.domain.space())};
    for (const Source &source :
         expandRegisters(use(inside, carried.yields[position]), loop)) {
      if (source.value == argument)
        continue;
      all.yielded.push_back(source);
      all.iterations = all.iterations.unite(source.instances.domain());
    }
    all.iterations = poly::coalesced(all.iterations);
    found = updates.emplace(argument.getAsOpaquePointer(), all).first;
  }

  // { Copy -> Iteration }: the last update that the copy sees. A later one has
  // more dimensions in common with it.
  unsigned own = program.getSite(loop).getDepth(), depth = inside.getDepth();
  isl::set unserved = site.domain;
  isl::map last = isl::map::empty(
      equateLeading(program.context, site.getDepth(), depth, 0).space());
  for (unsigned dim = copy == argument ? depth : own + 1; dim-- > own;) {
    isl::map seen = equateLeading(program.context, site.getDepth(), depth, dim);
    if (copy == argument)
      seen = program.context.manage(
          isl_map_order_gt(seen.release(), isl_dim_in, dim, isl_dim_out, dim));
    seen = poly::coalesced(seen.intersect_domain(unserved)
                               .intersect_range(found->second.iterations)
                               .lexmax());
    last = last.unite(seen);
    unserved = poly::coalesced(unserved.subtract(seen.domain()));
  }
  Sources result;
  for (const Source &source : found->second.yielded)
    append(result, source.value, last.apply_range(source.instances));
  Source initial = use(site, carried.inits[position]);
  append(result, initial.value, initial.instances.intersect_domain(unserved));
  return result;
}

const Sources &Dataflow::step(Value copy) {
  if (auto found = steps.find(copy.getAsOpaquePointer()); found != steps.end())
    return found->second;
  Operation *op = getOwner(copy);
  const Site &site = program.getSite(copy);
  Sources result;
  if (auto argument = dyn_cast<BlockArgument>(copy)) {
    result = stepThroughLoop(copy, op,
                             argument.getArgNumber() -
                                 Carried(op).arguments.front().getArgNumber());
  } else if (isa<LoopLikeOpInterface>(op)) {
    result = stepThroughLoop(copy, op, cast<OpResult>(copy).getResultNumber());
  } else if (auto select = dyn_cast<arith::SelectOp>(op)) {
    isl::set holds =
        *program.reader.readCondition(select.getCondition(), site.getDepth());
    Source first = use(site, select.getTrueValue()),
           second = use(site, select.getFalseValue());
    append(result, first.value, first.instances.intersect_domain(holds));
    append(result, second.value,
           second.instances.intersect_domain(site.domain.subtract(holds)));
  } else if (program.isLifted(op)) {
    for (Region &region : op->getRegions()) {
      Source arm = use(program.getSite(&region.front()),
                       region.front().getTerminator()->getOperand(
                           cast<OpResult>(copy).getResultNumber()));
      append(result, arm.value, arm.instances);
    }
  } else {
    result = stepThroughMemory(*program.findStatement(op));
  }
  return steps[copy.getAsOpaquePointer()] = std::move(result);
}

namespace {
/// What isl's dataflow analysis hands back to its callbacks.
struct Party {
  const Program *program;
  const Statement *statement;
  /// The stored value, if the cell that it goes to is known exactly.
  Value stored;
  /// { Statement -> Load }, for the instances that the load reads from.
  std::optional<isl::map> flow = std::nullopt;
};
} // namespace

static int getOrderLevel(void *first, void *second) {
  auto *a = static_cast<Party *>(first), *b = static_cast<Party *>(second);
  return static_cast<int>(
      a->program->getOrderLevel(a->statement->op, b->statement->op));
}

static isl_stat recordFlow(isl_map *flow, int, void *party, void *) {
  if (!flow)
    return isl_stat_error;
  static_cast<Party *>(party)->flow = isl::manage(flow);
  return isl_stat_ok;
}

// A write that is not known exactly is taken to write every cell. It so hides
// all earlier stores, and yields no source.
Sources Dataflow::stepThroughMemory(const Statement &load) {
  const poly::IslContext &context = program.context;
  isl::map address = program.getAddress(load);
  std::deque<Party> writers;
  std::vector<isl::map> addresses;
  for (const Statement &write : program.statements) {
    if (!write.writes() || !program.findOverlap(load, write))
      continue;
    bool isExact =
        write.isStore() && write.subscripts &&
        write.getBase() == load.getBase() &&
        (load.kind == Kind::Scratch || write.site->predicates.empty());
    writers.push_back(
        {&program, &write, isExact ? write.element->stored : Value()});
    addresses.push_back(isExact ? program.getAddress(write)
                                : equateLeading(context, write.site->getDepth(),
                                                address.range_tuple_dim(), 0)
                                      .intersect_domain(write.domain));
  }
  Party sink{&program, &load, nullptr};
  isl_access_info *info = isl_access_info_alloc(
      address.copy(), &sink, getOrderLevel, static_cast<int>(writers.size()));
  for (auto [writer, written] : llvm::zip(writers, addresses))
    info = isl_access_info_add_source(info, written.copy(), 1, &writer);
  isl_flow *flow = isl_access_info_compute_flow(info);
  isl_stat status = isl_flow_foreach(flow, recordFlow, nullptr);
  isl_map *unwritten = isl_flow_get_no_source(flow, 1);
  isl_flow_free(flow);
  isl::set undefined = context.manage(unwritten).domain();
  if (status != isl_stat_ok)
    isl::exception::throw_last_error(context.get());

  Sources result;
  for (const Party &writer : writers)
    if (writer.stored && writer.flow)
      append(result, writer.stored,
             writer.flow->reverse().apply_range(
                 use(*writer.statement->site, writer.stored).instances));
  if (load.kind == Kind::Scratch)
    append(result, nullptr,
           context.manage(isl_map_from_domain(undefined.release())));
  return result;
}

const Sources *Dataflow::findSources(Value value) {
  const Statement *statement = program.findStatement(value.getDefiningOp());
  if (!isRegisterCopy(value) &&
      !(statement && statement->kind == Kind::Scratch && statement->element))
    return nullptr;
  const void *key = value.getAsOpaquePointer();
  if (auto found = expansions.find(key); found != expansions.end())
    return &found->second;
  const Sources &next = step(value);
  if (!enter(value, nullptr)) {
    cyclic.insert(value);
    return nullptr;
  }
  Sources result;
  for (const Source &source : next) {
    const Sources *further = source.value ? findSources(source.value) : nullptr;
    if (!further) {
      append(result, source.value, source.instances);
      continue;
    }
    for (const Source &end : *further)
      append(result, end.value, source.instances.apply_range(end.instances));
  }
  expanding.erase({value, nullptr});
  return &(expansions[key] = std::move(result));
}

const Sources &Dataflow::findStoredValues(const Statement &load) {
  auto found = storedValues.find(load.op);
  if (found != storedValues.end())
    return found->second;
  bool isExact = load.subscripts && load.accesses.front().cells &&
                 program.getSite(load.getBase()).loops.empty();
  return storedValues[load.op] = isExact ? stepThroughMemory(load) : Sources();
}
