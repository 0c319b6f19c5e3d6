#include "Validate/Lift/FlatLoop.h"

#include "Validate/Lift/Program.h"
#include "Validate/Lift/TripTotal.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

#include <set>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static constexpr size_t kMaxFlatCounters = 24;
static constexpr size_t kMaxFlatModes = 64;

Carried::Carried(Operation *loop)
    : body(&loop->getRegions().back().front()),
      arguments(body->getArguments().take_back(loop->getNumResults())),
      inits(loop->getOperands().take_back(arguments.size())),
      yields(body->getTerminator()->getOperands()) {}

bool validate::mayBeFlat(Operation *op) {
  return isa<scf::WhileOp>(op) ||
         (isa<affine::AffineForOp, scf::ForOp>(op) &&
          op->getRegion(0).getArgument(0).use_empty() &&
          llvm::any_of(Carried(op).inits.getTypes(),
                       [](Type type) { return type.isIntOrIndex(); }));
}

namespace {

/// A mode is one value of all the flags. The variables of the machine are the
/// counters, and for a counted loop the number of times that all has started
/// over, since an outermost counter that nothing uses need not be carried.
class FlatLoopReader {
public:
  FlatLoopReader(Operation *loop, const isl::set &entries, IndexReader &reader,
                 const Terms &terms, const poly::IslContext &context)
      : loop(loop), entries(entries), reader(reader), terms(terms),
        context(context), outer(entries.tuple_dim()) {}

  FlatLoop run();

private:
  [[noreturn]] void fail(const std::string &what) const {
    giveUp(Side::After, loop, quoteName(loop) + " " + what);
  }
  arith::CmpIOp getTest() const;
  void findState(const Carried &carried);
  IndexReader getReader(const llvm::BitVector &mode) const;
  unsigned getMode(const llvm::BitVector &mode);
  std::vector<Transition> readTransitions(const Carried &carried,
                                          unsigned mode);
  Machine readMachine(const Carried &carried);
  isl::set readRunning(arith::CmpIOp test, FlatLoop &result);
  void declareState(const Carried &carried, const Orbit &orbit);
  isl::map readCounters(const Carried &carried, const Orbit &orbit);

  Operation *loop;
  const isl::set &entries;
  IndexReader &reader;
  const Terms &terms;
  const poly::IslContext &context;
  const unsigned outer;
  unsigned width = 0;
  /// The positions of the counters and the flags among the carried values.
  SmallVector<unsigned> counters, flags;
  std::vector<llvm::BitVector> modes;
};

/// The test of an `scf.while`, which must do nothing else before its body.
arith::CmpIOp FlatLoopReader::getTest() const {
  auto repeat = cast<scf::WhileOp>(loop);
  scf::ConditionOp end = repeat.getConditionOp();
  auto test = end.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || &repeat.getBeforeBody()->front() != test ||
      test->getNextNode() != end || isUnsigned(test) ||
      !llvm::equal(end.getArgs(), repeat.getBeforeArguments()))
    fail("does more before its body than one signed comparison");
  return test;
}

/// Finds the carried integers that depend only on each other and on invariants.
void FlatLoopReader::findState(const Carried &carried) {
  llvm::SetVector<Value> data;
  for (auto [argument, init] : llvm::zip(carried.arguments, carried.inits))
    if (argument.getType().isInteger(1) ? !getConstantIntValue(init)
                                        : !reader.read(init, outer))
      data.insert(argument);
  for (Operation &op : carried.body->without_terminator())
    if (getPurity(&op) == Purity::Impure)
      data.insert(op.result_begin(), op.result_end());
  for (size_t next = 0; next < data.size(); ++next) {
    for (OpOperand &use : data[next].getUses()) {
      Operation *user = use.getOwner();
      if (user == carried.body->getTerminator())
        data.insert(carried.arguments[use.getOperandNumber()]);
      else
        data.insert(user->result_begin(), user->result_end());
    }
  }
  for (auto [position, argument] : llvm::enumerate(carried.arguments))
    if (!data.contains(argument))
      (argument.getType().isInteger(1) ? flags : counters).push_back(position);
  if (counters.size() > kMaxFlatCounters)
    fail("carries more counters than the limit of " +
         std::to_string(kMaxFlatCounters));
  width = outer + counters.size() + (isa<scf::WhileOp>(loop) ? 0 : 1);
}

/// A reader of the body in one mode, over the states.
IndexReader FlatLoopReader::getReader(const llvm::BitVector &mode) const {
  Carried carried(loop);
  IndexReader local = reader;
  for (auto [number, position] : llvm::enumerate(counters))
    local.declareInductionVariable(carried.arguments[position], outer + number);
  isl::set all = reader.getUniverse(width);
  for (auto [number, position] : llvm::enumerate(flags))
    local.declareFlag(carried.arguments[position],
                      mode.test(number) ? all : all.complement());
  return local;
}

unsigned FlatLoopReader::getMode(const llvm::BitVector &mode) {
  unsigned number = llvm::find(modes, mode) - modes.begin();
  if (number == kMaxFlatModes)
    fail("sets its flags in more ways than the limit of " +
         std::to_string(kMaxFlatModes));
  if (number == modes.size())
    modes.push_back(mode);
  return number;
}

/// One for each way that the flags and the counters may change. The last
/// variable of a counted loop stays as it is.
std::vector<Transition> FlatLoopReader::readTransitions(const Carried &carried,
                                                        unsigned mode) {
  struct Case {
    isl::set guard;
    llvm::BitVector flags;
    std::vector<isl::pw_aff> next;
  };
  IndexReader local = getReader(modes[mode]);
  std::vector<Case> cases = {{reader.getUniverse(width), {}, {}}};
  for (unsigned dim = 0; dim < width; ++dim)
    cases.front().next.push_back(reader.getVariable(dim, width));
  auto split = [&](const std::vector<isl::set> &parts, auto update) {
    for (const Case &whole : std::exchange(cases, {}))
      for (auto [number, part] : llvm::enumerate(parts))
        if (isl::set guard = whole.guard.intersect(part); !guard.is_empty()) {
          cases.push_back({poly::coalesced(guard), whole.flags, whole.next});
          update(cases.back(), number);
        }
  };
  for (unsigned position : flags) {
    std::optional<isl::set> holds =
        local.readCondition(carried.yields[position], width);
    if (!holds)
      fail("carries a flag that is not quasi-affine");
    split({holds->complement(), *holds},
          [](Case &own, size_t number) { own.flags.push_back(number == 1); });
  }
  for (unsigned counter = 0; counter < counters.size(); ++counter) {
    std::optional<isl::pw_aff> next =
        local.read(carried.yields[counters[counter]], width);
    if (!next)
      fail("carries a counter that is not quasi-affine");
    std::vector<isl::set> parts;
    std::vector<isl::pw_aff> values;
    next->foreach_piece([&](const isl::set &part, const isl::multi_aff &value) {
      parts.push_back(part);
      values.emplace_back(value.at(0));
    });
    split(parts, [&](Case &own, size_t number) {
      own.next[outer + counter] = values[number];
    });
  }
  std::vector<Transition> result;
  result.reserve(cases.size());
  for (const Case &own : cases)
    result.push_back(
        {mode, getMode(own.flags),
         combine(context, own.next, width).intersect_domain(own.guard)});
  return result;
}

// Outside its loop, a counter mostly rests at its initial value. Each mode gets
// only the transitions that agree with the counters known to rest there.
Machine FlatLoopReader::readMachine(const Carried &carried) {
  llvm::BitVector first;
  for (unsigned position : flags)
    first.push_back(!isConstantIntValue(carried.inits[position], 0));
  getMode(first);
  std::vector<isl::set> atRest;
  for (auto [number, position] : llvm::enumerate(counters))
    atRest.push_back(
        reader.getVariable(outer + number, width)
            .eq_set(reader.read(carried.inits[position], width).value()));
  auto getResting = [&](const llvm::BitVector &which) {
    isl::set states = reader.getUniverse(width);
    for (unsigned number : which.set_bits())
      states = states.intersect(atRest[number]);
    return states;
  };

  llvm::BitVector all(counters.size(), true);
  std::map<unsigned, llvm::BitVector> resting = {{0, all}};
  std::map<unsigned, std::vector<Transition>> possible, feasible;
  for (std::set<unsigned> changed = {0}; !changed.empty();) {
    unsigned mode = changed.extract(changed.begin()).value();
    if (!possible.count(mode))
      possible[mode] = readTransitions(carried, mode);
    isl::set known = getResting(resting[mode]);
    feasible[mode].clear();
    for (Transition transition : possible[mode]) {
      transition.step =
          poly::coalesced(transition.step.intersect_domain(known));
      if (transition.step.is_empty())
        continue;
      feasible[mode].push_back(transition);
      auto [entry, isNew] = resting.try_emplace(transition.to, all);
      llvm::BitVector kept = entry->second;
      isl::set targets = transition.step.range();
      for (unsigned number : entry->second.set_bits())
        kept[number] = targets.is_subset(atRest[number]);
      if (std::exchange(entry->second, kept) != kept || isNew)
        changed.insert(transition.to);
    }
  }

  isl::set start = getResting(all);
  Machine machine{outer,
                  static_cast<unsigned>(modes.size()),
                  start.intersect(context.manage(isl_set_add_dims(
                      entries.copy(), isl_dim_set, width - outer))),
                  {}};
  for (const auto &entry : feasible)
    llvm::append_range(machine.transitions, entry.second);
  if (isa<scf::WhileOp>(loop))
    return machine;
  machine.initial =
      context.manage(isl_set_fix_si(start.copy(), isl_dim_set, width - 1, 0));
  isl::multi_aff again = start.space().identity_multi_aff_on_domain();
  int last = static_cast<int>(width) - 1;
  again = again.set_at(last, again.at(last).add_constant(1));
  for (Transition &transition : machine.transitions)
    if (transition.to == 0 && transition.step.range().is_subset(start))
      transition.step = transition.step.apply_range(again.as_map());
  return machine;
}

/// { State }: those for which an `scf.while` runs its body.
isl::set FlatLoopReader::readRunning(arith::CmpIOp test, FlatLoop &result) {
  IndexReader local = reader;
  for (auto [number, position] : llvm::enumerate(counters))
    local.declareInductionVariable(test->getBlock()->getArgument(position),
                                   outer + number);
  std::optional<isl::set> running = local.readCondition(test, width);
  if (!running || test.getLhs().getType().isInteger(1))
    fail("ends on a condition that is not quasi-affine");
  for (unsigned k = 0; k < 2; ++k)
    if (test->getOperand(k).getParentBlock() != test->getBlock())
      result.outerUses.emplace_back(test->getOperands().slice(k, 1));
  return *running;
}

void FlatLoopReader::declareState(const Carried &carried, const Orbit &orbit) {
  for (auto [number, position] : llvm::enumerate(counters))
    reader.declareInductionVariable(carried.arguments[position],
                                    orbit.positions[outer + number]);
  for (auto [number, position] : llvm::enumerate(flags)) {
    isl::set holds = isl::set::empty(orbit.times.front().space().range());
    for (auto [mode, times] : llvm::zip(modes, orbit.times))
      if (mode.test(number))
        holds = holds.unite(times.range());
    reader.declareFlag(carried.arguments[position], poly::coalesced(holds));
  }
}

/// What is stepped to give `next`: in the trip that enters a loop, that may be
/// its lower bound instead of the carried value.
Value findStepped(Value next) {
  llvm::SmallSetVector<Value, 8> arms;
  arms.insert(next);
  for (size_t k = 0; k < arms.size(); ++k) {
    if (Value(arms[k]).getParentBlock() != next.getParentBlock())
      continue;
    if (auto sum = arms[k].getDefiningOp<arith::AddIOp>())
      return sum.getLhs();
    if (auto select = arms[k].getDefiningOp<arith::SelectOp>())
      arms.insert(select->operand_begin() + 1, select->operand_end());
  }
  return nullptr;
}

isl::map FlatLoopReader::readCounters(const Carried &carried,
                                      const Orbit &orbit) {
  unsigned depth = orbit.times.front().range_tuple_dim();
  std::vector<isl::pw_aff> values;
  values.reserve(outer);
  for (unsigned dim = 0; dim < outer; ++dim)
    values.push_back(reader.getVariable(dim, depth));
  for (Orbit::Counter counter : orbit.counters) {
    isl::pw_aff own = reader.getVariable(orbit.positions[counter.dim], depth);
    unsigned number = counter.dim - outer;
    Value stepped = number < counters.size()
                        ? findStepped(carried.yields[counters[number]])
                        : nullptr;
    values.push_back(stepped && stepped.getDefiningOp<arith::SelectOp>()
                         ? reader.read(stepped, depth).value_or(own)
                         : own);
  }
  return combine(context, values, depth);
}

FlatLoop FlatLoopReader::run() {
  FlatLoop result;
  arith::CmpIOp test = isa<scf::WhileOp>(loop) ? getTest() : nullptr;
  Carried carried(loop);
  findState(carried);
  Machine machine = readMachine(carried);
  if (test)
    machine.restrictTo(readRunning(test, result));
  std::optional<Orbit> orbit = guessOrbit(context, machine);
  if (!orbit)
    fail("has a cycle of states in which no counter only grows");
  if (!test) {
    std::optional<Cutoff> cutoff =
        findCutoff(loop, machine, *orbit, reader, terms, context);
    if (!cutoff)
      fail("has a trip count that does not match the counters that it carries");
    machine.restrictTo(cutoff->running);
    for (isl::set &states : orbit->states)
      states = poly::coalesced(states.intersect(cutoff->running));
    for (OpOperand *factor : cutoff->factors)
      result.outerUses.emplace_back(factor->getOwner()->getOperands().slice(
          factor->getOperandNumber(), 1));
  }
  if (!isExact(context, machine, *orbit))
    fail("goes through states that are not those of a nest of loops");

  declareState(carried, *orbit);
  result.iterations = orbit->getTimes();
  if (!test)
    result.iterations = result.iterations.intersect_params(entries.params());
  result.counters = readCounters(carried, *orbit);
  for (unsigned position : llvm::concat<unsigned>(counters, flags)) {
    result.outerUses.emplace_back(carried.inits.slice(position, 1));
    result.innerUses.emplace_back(carried.yields.slice(position, 1));
  }
  return result;
}

} // namespace

FlatLoop validate::liftFlatLoop(Operation *loop, const isl::set &entries,
                                IndexReader &reader, const Terms &terms,
                                const poly::IslContext &context) {
  return FlatLoopReader(loop, entries, reader, terms, context).run();
}
