#include "Validate/Prove/ValueEquality.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "polyhedral/Isl/Coalesce.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Kind = Statement::Kind;

/// Operands are followed on the machine's stack.
static constexpr unsigned kMaxChainLength = 1000;
/// Each load that is traced to its store doubles the ways to try.
static constexpr unsigned kMaxForwardings = 6;
/// So does each operation that commutes.
static constexpr unsigned kMaxFailedSwaps = 512;

bool validate::haveSameStructure(Operation *before, Operation *after,
                                 SmallVectorImpl<ValuePair> &inputs) {
  DenseMap<Value, Value> inner;
  auto isInside = [](Operation *op, Value value) {
    return op->getNumRegions() != 0 &&
           op->isAncestor(value.getParentBlock()->getParentOp());
  };
  return OperationEquivalence::isEquivalentTo(
      before, after,
      [&](Value old, Value now) {
        if (isInside(before, old) || isInside(after, now))
          return success(inner.lookup(old) == now);
        inputs.emplace_back(old, now);
        return success();
      },
      [&](Value old, Value now) { inner[old] = now; },
      OperationEquivalence::IgnoreLocations);
}

static bool isSameArgument(Value old, Value now) {
  std::optional<unsigned> position = getArgumentPosition(old);
  return position && position == getArgumentPosition(now);
}

/// The condition and the two arms of a select, or of a result of `scf.if`.
static std::optional<std::array<Value, 3>> asChoice(Value value) {
  if (auto select = value.getDefiningOp<arith::SelectOp>())
    return {
        {select.getCondition(), select.getTrueValue(), select.getFalseValue()}};
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch)
    return std::nullopt;
  unsigned position = cast<OpResult>(value).getResultNumber();
  return {{branch.getCondition(), branch.thenYield().getOperand(position),
           branch.elseYield().getOperand(position)}};
}

bool ValueEquality::attempt(function_ref<bool()> proof) {
  size_t mark = trail.size();
  bool hadMismatch = mismatch.has_value();
  if (proof()) {
    if (!hadMismatch)
      mismatch.reset();
    return true;
  }
  for (; trail.size() > mark; trail.pop_back()) {
    auto &[pair, earlier] = trail.back();
    if (earlier)
      assumptions[pair] = *earlier;
    else
      assumptions.pop_back();
  }
  return false;
}

static std::string describeValue(Value value) {
  if (std::optional<unsigned> position = getArgumentPosition(value))
    return "%arg" + std::to_string(*position);
  if (Operation *op = value.getDefiningOp())
    return "the result of " + quoteName(op);
  return "an argument of " + quoteName(value.getParentBlock()->getParentOp());
}

static std::string describeMismatch(Value old, Value now) {
  return describeValue(now) + " is not shown to equal " + describeValue(old) +
         " in the original";
}

bool ValueEquality::fail(std::string reason, Value old, Value now,
                         const isl::map &instances) {
  if (!mismatch)
    mismatch = Obstacle{std::move(reason), old.getDefiningOp(),
                        now ? now.getDefiningOp() : nullptr,
                        instances.domain().params()};
  return false;
}

/// Drops the dimensions of the loops that the values are defined outside of.
isl::map ValueEquality::narrow(const isl::map &instances, Value old,
                               Value now) const {
  unsigned from = before.program.getSite(old).getDepth(),
           to = after.program.getSite(now).getDepth();
  unsigned extraFrom = instances.domain_tuple_dim() - from,
           extraTo = instances.range_tuple_dim() - to;
  if (extraFrom == 0 && extraTo == 0)
    return instances;
  return poly::coalesced(before.program.context.manage(isl_map_project_out(
      isl_map_project_out(instances.copy(), isl_dim_in, from, extraFrom),
      isl_dim_out, to, extraTo)));
}

bool ValueEquality::areEqual(Value old, Value now, const isl::map &instances) {
  // Arguments and constants are the most common operands, and need no isl.
  if (isSameArgument(old, now))
    return true;
  auto oldConstant = old.getDefiningOp<arith::ConstantOp>(),
       nowConstant = now.getDefiningOp<arith::ConstantOp>();
  if (oldConstant && nowConstant &&
      oldConstant.getValue() == nowConstant.getValue())
    return true;
  return instances.is_empty() ||
         compare(old, now, narrow(instances, old, now), nullptr);
}

bool ValueEquality::areDefinedEqually(Value old, Value now,
                                      const isl::map &instances) {
  return instances.is_empty() || compareSources(old, now, instances, nullptr);
}

bool ValueEquality::areEqualIndices(Value old, Value now,
                                    const isl::map &instances) {
  unsigned from = instances.domain_tuple_dim(),
           to = instances.range_tuple_dim();
  IndexReader &first = before.program.reader, &second = after.program.reader;
  auto isExact = [&](Program &program, Value value, const isl::set &where) {
    Operation *op = value.getDefiningOp();
    return ranges.isExact(program, value,
                          op ? op : &value.getParentBlock()->front(), where);
  };
  // Equal terms need no reading: they are poison together.
  auto areExact = [&] {
    std::optional<unsigned> term = first.findParameter(old);
    return (term && term == second.findParameter(now)) ||
           (isExact(before.program, old, instances.domain()) &&
            isExact(after.program, now, instances.range())) ||
           fail(describeValue(now) +
                    " or its original may overflow or be poison",
                old, now, instances);
  };
  if (std::optional<isl::set> a = first.readCondition(old, from))
    if (std::optional<isl::set> b = second.readCondition(now, to))
      return instances.intersect_domain(*a).is_equal(
                 instances.intersect_range(*b)) &&
             areExact();
  if (std::optional<isl::pw_aff> a = first.read(old, from))
    if (std::optional<isl::pw_aff> b = second.read(now, to)) {
      isl::map differing =
          instances.subtract(a->as_map().apply_range(b->as_map().reverse()));
      return differing.is_empty()
                 ? areExact()
                 : fail(describeMismatch(old, now), old, now, differing);
    }
  return false;
}

bool ValueEquality::compare(Value old, Value now, const isl::map &instances,
                            Taken taken) {
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > kMaxChainLength)
    giveUp(Side::Before, old.getDefiningOp(),
           "a chain of operations is longer than the limit of " +
               std::to_string(kMaxChainLength));
  if (old.getType() != now.getType())
    return fail("two values differ in type", old, now, instances);
  return areEqualIndices(old, now, instances) ||
         compareSources(old, now, instances, taken);
}

// Both sides take one step back at once, which keeps two cycles in phase.
bool ValueEquality::compareCopies(Value old, Value now,
                                  const isl::map &instances) {
  const Sources *oldSources = before.findSources(old),
                *nowSources = after.findSources(now);
  auto compareWithNow = [&](Value origin, const isl::map &part) {
    if (!nowSources)
      return compare(origin, now, part, nullptr);
    return llvm::all_of(*nowSources, [&](const Source &source) {
      isl::map piece = part.apply_range(source.instances);
      if (piece.is_empty())
        return true;
      if (!source.value)
        return fail("scratch may be read before it is written", old, now,
                    piece);
      return compare(origin, source.value, poly::coalesced(piece), &source);
    });
  };
  // The sources of `old` may lie outside its branch, so choose the arms first.
  bool choosesArms = nowSources &&
                     !before.program.getSite(old).predicates.empty() &&
                     llvm::any_of(*nowSources, [](const Source &source) {
                       return source.value && asChoice(source.value);
                     });
  if (!oldSources || choosesArms)
    return compareWithNow(old, instances);
  return llvm::all_of(*oldSources, [&](const Source &source) {
    isl::map part = instances.apply_domain(source.instances);
    // What was never written may be taken to hold any value.
    return !source.value || part.is_empty() ||
           compareWithNow(source.value, poly::coalesced(part));
  });
}

bool ValueEquality::compareSources(Value old, Value now,
                                   const isl::map &instances, Taken taken) {
  bool oldIsCopy = before.findSources(old), nowIsCopy = after.findSources(now);
  if (!nowIsCopy && compareWithTakenArm(old, now, instances, taken))
    return true;
  if (before.isCyclic(old) || after.isCyclic(now))
    return assume(old, now, instances, taken, [&](const isl::map &assumed) {
      return compareCopies(old, now, assumed);
    });
  if (oldIsCopy || nowIsCopy)
    return compareCopies(old, now, instances);
  return attempt([&] {
           return assume(old, now, instances, taken,
                         [&](const isl::map &assumed) {
                           return compareDefinitions(old, now, assumed);
                         });
         }) ||
         attempt([&] {
           return compareStoredValues(Side::Before, old, now, instances);
         }) ||
         attempt([&] {
           return compareStoredValues(Side::After, old, now, instances);
         });
}

// Finds an induction hypothesis: a relation that holds `instances`, and that
// the recurrence probably does not lead out of.
isl::map ValueEquality::generalize(Value old, Value now,
                                   const isl::map &instances, Taken taken) {
  const isl::set &from = before.program.getSite(old).domain;
  const Site &site = after.program.getSite(now);
  isl::set to = site.domain;
  // An unguarded operation may be wrong wherever its result is thrown away.
  if (taken && !to.is_subset(taken->instances.range().unite(instances.range())))
    to = poly::coalesced(taken->instances.range().unite(instances.range()));
  for (Guess guess : kGuesses) {
    const Correspondence &candidate = guesser.guess(guess, from, site, to);
    if (instances.is_subset(candidate.instances))
      return candidate.instances;
  }
  isl::map hull =
      site.counters
          ? isl::map(instances.apply_range(*site.counters).affine_hull())
                .apply_range(site.counters->reverse())
          : isl::map(instances.affine_hull());
  return hull.intersect_domain(from).intersect_range(
      poly::coalesced(to.unite(instances.range())));
}

bool ValueEquality::assume(Value old, Value now, isl::map instances,
                           Taken taken,
                           function_ref<bool(const isl::map &)> justify) {
  ValuePair pair(old, now);
  if (auto *found = assumptions.find(pair); found != assumptions.end()) {
    isl::map earlier = found->second;
    if (instances.get() == earlier.get() || instances.is_subset(earlier))
      return true;
    isl::map all = poly::coalesced(earlier.unite(instances));
    // Right behind a copy, more is known of which instances matter.
    if (open.lookup(pair) >= (taken ? 1 : 2))
      all = instances = generalize(old, now, all, taken);
    trail.emplace_back(pair, earlier);
    found->second = all;
  } else {
    trail.emplace_back(pair, std::nullopt);
    assumptions.insert({pair, instances});
  }
  ++open[pair];
  bool equal = justify(instances);
  --open[pair];
  return equal;
}

bool ValueEquality::compareDefinitions(Value old, Value now,
                                       const isl::map &instances) {
  if (isa<BlockArgument>(old) || isa<BlockArgument>(now))
    return isSameArgument(old, now) ||
           fail(describeMismatch(old, now), old, now, instances);
  if (auto operands = matchIdentity(old, now, ranges.getIndexWidth()))
    return llvm::all_of(*operands, [&](ValuePair pair) {
      return areEqual(pair.first, pair.second, instances);
    });
  auto oldChoice = asChoice(old), nowChoice = asChoice(now);
  if (oldChoice && nowChoice) {
    for (auto [a, b] : llvm::zip(*oldChoice, *nowChoice))
      if (!areEqual(a, b, instances))
        return false;
    return true;
  }
  Operation *oldOp = old.getDefiningOp(), *nowOp = now.getDefiningOp();
  const Statement *first = before.program.findStatement(oldOp),
                  *second = after.program.findStatement(nowOp);
  auto is = [](const Statement *statement, Kind kind) {
    return statement && statement->kind == kind;
  };
  if (oldChoice || nowChoice || is(first, Kind::Scratch) ||
      is(second, Kind::Scratch) ||
      is(first, Kind::Effect) != is(second, Kind::Effect) ||
      cast<OpResult>(old).getResultNumber() !=
          cast<OpResult>(now).getResultNumber())
    return fail(describeMismatch(old, now), old, now, instances);
  if (commutes(oldOp))
    return compareInEitherOrder(oldOp, nowOp, instances);
  if (!is(first, Kind::Effect))
    return haveEqualInputs(oldOp, nowOp, instances);
  Operation *partner = pairedEffects.lookup(nowOp);
  return (partner ? partner == oldOp : oldOp->getName() == nowOp->getName()) ||
         fail("two operands come from different effects", old, now, instances);
}

bool ValueEquality::compareInEitherOrder(Operation *old, Operation *now,
                                         const isl::map &instances) {
  if (attempt([&] { return haveEqualInputs(old, now, instances); }))
    return true;
  SmallVector<ValuePair> inputs;
  if (failedSwaps == kMaxFailedSwaps || !haveSameStructure(old, now, inputs))
    return false;
  bool areSwapped =
      areEqual(old->getOperand(0), now->getOperand(1), instances) &&
      areEqual(old->getOperand(1), now->getOperand(0), instances);
  failedSwaps = std::min(failedSwaps + !areSwapped, kMaxFailedSwaps);
  return areSwapped;
}

bool ValueEquality::haveEqualInputs(Operation *old, Operation *now,
                                    const isl::map &instances) {
  auto mismatchAt = [&](std::string reason, const isl::map &where) {
    if (!mismatch)
      mismatch = Obstacle{std::move(reason), old, now, where.domain().params()};
    return false;
  };
  const Statement *first = before.program.findStatement(old),
                  *second = after.program.findStatement(now);
  SmallVector<ValuePair> inputs;
  std::optional<isl::map> sameCell =
      first && second ? findSameSubscripts(*first, *second) : std::nullopt;
  if (sameCell && first->isStore() == second->isStore() &&
      promisesNoMore(now, old)) {
    if (!areEqual(getComparedMemRef(*first, *second), second->element->memref,
                  instances))
      return false;
    if (!instances.is_subset(*sameCell))
      return mismatchAt(quoteName(now) +
                            " may have other subscripts than its original",
                        instances.subtract(*sameCell));
    if (first->isStore())
      inputs.emplace_back(first->element->stored, second->element->stored);
  } else if (isa<scf::IfOp>(old) && isa<scf::IfOp>(now)) {
    inputs.emplace_back(old->getOperand(0), now->getOperand(0));
  } else if (!haveSameStructure(old, now, inputs)) {
    return mismatchAt(old->getName() == now->getName()
                          ? quoteName(now) + " differs from its original in an "
                                             "attribute, a type or a region"
                          : quoteName(now) + " stands for " + quoteName(old),
                      instances);
  }
  return llvm::all_of(inputs, [&](ValuePair input) {
    return areEqual(input.first, input.second, instances);
  });
}

// A value that exists only in one branch is carried out of it next to a dummy.
bool ValueEquality::compareWithTakenArm(Value old, Value now,
                                        const isl::map &instances,
                                        Taken taken) {
  auto choice = asChoice(now);
  return choice &&
         llvm::any_of(
             before.program.getSite(old).predicates,
             [&](const Predicate &predicate) {
               auto justify = [&](const isl::map &assumed) {
                 return areEqual(predicate.condition, (*choice)[0], assumed) &&
                        areEqual(old, (*choice)[predicate.holds ? 1 : 2],
                                 assumed);
               };
               return attempt(
                   [&] { return assume(old, now, instances, taken, justify); });
             });
}

// One side may hold in a register what the other reads back from memory.
bool ValueEquality::compareStoredValues(Side side, Value old, Value now,
                                        const isl::map &instances) {
  bool isBefore = side == Side::Before;
  Dataflow &flow = isBefore ? before : after;
  const Statement *load =
      flow.program.findStatement((isBefore ? old : now).getDefiningOp());
  llvm::SaveAndRestore deeper(forwardings, forwardings + 1);
  if (!load || load->kind != Kind::Read || forwardings > kMaxForwardings)
    return false;
  isl::map rest = instances;
  bool isForwarded = false;
  for (const Source &source : flow.findStoredValues(*load)) {
    isl::map part = isBefore ? instances.apply_domain(source.instances)
                             : instances.apply_range(source.instances);
    if (part.is_empty())
      continue;
    if (!compare(isBefore ? source.value : old, isBefore ? now : source.value,
                 poly::coalesced(part), nullptr))
      return false;
    isl::set covered = source.instances.domain();
    rest = rest.subtract(isBefore ? rest.intersect_domain(covered)
                                  : rest.intersect_range(covered));
    isForwarded = true;
  }
  return isForwarded &&
         (rest.is_empty() ||
          compareSources(old, now, poly::coalesced(rest), nullptr));
}

std::vector<Pair> ValueEquality::getAssumedPairs(size_t since) const {
  std::vector<Pair> pairs;
  DenseSet<ValuePair> seen;
  for (ValuePair values :
       llvm::make_first_range(llvm::drop_begin(trail, since))) {
    if (!seen.insert(values).second)
      continue;
    Pair pair{before.program.findStatement(values.first.getDefiningOp()),
              after.program.findStatement(values.second.getDefiningOp()),
              assumptions.lookup(values)};
    // The rest are about pure operations, choices or copies, and need no more.
    if (pair.before && pair.after && !asChoice(values.second) &&
        pair.before->kind != Kind::Scratch && pair.after->kind != Kind::Scratch)
      pairs.push_back(pair);
  }
  return pairs;
}

bool ValueEquality::impliesPredicates(const Site &old, const Site &now,
                                      const isl::map &instances) {
  return llvm::all_of(old.predicates, [&](const Predicate &needed) {
    return llvm::any_of(now.predicates, [&](const Predicate &given) {
      return needed.holds == given.holds && attempt([&] {
               return areEqual(needed.condition, given.condition, instances);
             });
    });
  });
}

bool ValueEquality::haveEqualPredicates(const Site &old, const Site &now,
                                        const isl::map &instances) {
  if (old.predicates.size() != now.predicates.size())
    return false;
  for (auto [a, b] : llvm::zip(old.predicates, now.predicates))
    if (a.holds != b.holds || !areEqual(a.condition, b.condition, instances))
      return false;
  return true;
}
