#include "Analysis/Facts.h"

#include "Analysis/Effects.h"
#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Assumption.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace polyperfect;
using poly::Condition;
using poly::Expr;

/// The nearest ones are read.
static constexpr size_t kMaxAssertions = 64;
/// A cycle such as `n < m` and `m < n` narrows by one in each round.
static constexpr unsigned kMaxNarrowingRounds = 8;
static constexpr int64_t kLargeFactConstant = int64_t(1) << 30;

Value polyperfect::getAssertedCondition(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return (name == "cf.assert" || name == "llvm.intr.assume") &&
                 op->isRegistered()
             ? op->getOperand(0)
             : nullptr;
}

/// The conditions of the assertions that dominate `place`, the nearest first.
static SmallVector<Value> findAssertions(Operation *place) {
  SmallVector<Value> conditions;
  auto addBackFrom = [&](Operation *op) {
    for (; op && conditions.size() < kMaxAssertions; op = op->getPrevNode())
      if (Value condition = getAssertedCondition(op))
        conditions.push_back(condition);
  };
  DominanceInfo dominance;
  for (; place->getParentOp() && !isa<FunctionOpInterface>(place);
       place = place->getParentOp()) {
    Region &region = *place->getParentRegion();
    if (mayBeGraphRegion(region))
      continue;
    addBackFrom(place->getPrevNode());
    if (region.hasOneBlock())
      continue;
    for (auto *node = dominance.getNode(place->getBlock());
         node && (node = node->getIDom());)
      addBackFrom(&node->getBlock()->back());
  }
  return conditions;
}

Facts::Facts(Operation *place, const FunctionFacts *function) {
  auto owner = place->getParentOfType<FunctionOpInterface>();
  if (!function || !owner || owner.getNameAttr() != function->name)
    return;
  SmallVector<Value> assertions;
  if (function->hasAssertions)
    assertions = findAssertions(place);
  if (assertions.empty() && function->arguments.isAlways())
    return;
  indexWidth = getIndexWidth(place);
  reader.emplace(place, nullptr, IndexReader::Purpose::Facts);
  add(function->arguments.rewrite([&](const Expr &expr) {
    return expr.rewrite([&](Expr::Kind, unsigned position) {
      return reader->read(owner.getArgument(position));
    });
  }));
  // The ranges that one gives may show that a sum in the next does not wrap.
  for (Value condition : llvm::reverse(assertions))
    add(reader->readTest(condition, true).condition);
}

/// Narrows each parameter of `natural`, which is at least 0, by the ranges of
/// the others. Returns whether any changed.
bool Facts::narrowBy(const Expr &natural) {
  bool isChanged = false;
  for (const Expr::Term &term : natural.terms()) {
    if (!term.isVariable())
      continue;
    Interval rest = reader->getRanges().ofTerms(natural - Expr(term));
    Interval allowed = Interval{-Interval::kNone, rest.greatest}.floorDiv(
                           std::abs(term.coefficient)) *
                       (term.coefficient > 0 ? -1 : 1);
    const Interval &old = reader->getParameter(term.number).range;
    Interval own = old & allowed;
    // Where the facts contradict each other, nothing runs.
    if (own.least > own.greatest || own == old)
      continue;
    reader->narrow(term.number, own);
    isChanged = true;
  }
  return isChanged;
}

void Facts::add(const Condition &fact) try {
  known.add(fact);
  bool isChanged = !fact.isAlways();
  for (unsigned round = 0; isChanged && round < kMaxNarrowingRounds; ++round) {
    isChanged = false;
    for (const poly::Clause &clause : known.clauses()) {
      if (clause.isNegated)
        continue;
      const auto &[expr, isEquality] = clause.constraints.front();
      isChanged |= narrowBy(expr);
      isChanged |= isEquality && narrowBy(-expr);
    }
  }
} catch (const poly::Overflow &) {
  return; // A fact is only ever a help.
}

Interval Facts::getRange(Value value, bool isUnsigned) {
  if (!reader)
    return {};
  Interval range = inferRange(value, isUnsigned, indexWidth);
  for (BoundSide side : {BoundSide::Lower, BoundSide::Upper}) {
    std::optional<Interval> all;
    for (const Expr &term : reader->readBound(value, side, isUnsigned)) {
      Interval own = reader->getRanges().ofTerms(term);
      all = !all                       ? own
            : side == BoundSide::Lower ? all->max(own)
                                       : all->min(own);
    }
    if (Interval both = range & *all; both.least <= both.greatest)
      range = both;
  }
  return range;
}

void Facts::inform(IndexReader &other) {
  if (reader)
    other.findKnownRange = [this](Value value, bool isUnsigned) {
      return getRange(value, isUnsigned);
    };
}

/// Whether the range of one parameter says all that `clause` does.
static bool isRangeEnd(const poly::Clause &clause) {
  const Expr &expr = clause.constraints.front().expr;
  return !clause.isNegated && expr.terms().size() == 1 && !expr.hasDivision();
}

Condition Facts::describe(ArrayRef<Symbol> symbols) try {
  Condition all;
  // The parameters of the reader, in terms of `symbols`.
  std::map<unsigned, Expr> values;
  for (auto [position, symbol] : llvm::enumerate(symbols)) {
    if (!reader || !symbol.value)
      continue;
    Expr parameter = Expr::parameter(position);
    Interval range = getRange(symbol.value, symbol.isUnsigned);
    Interval anyway = inferRange(symbol.value, symbol.isUnsigned, indexWidth);
    all.add(poly::liesWithin(
        parameter,
        {range.least > anyway.least ? range.least : -Interval::kNone,
         range.greatest < anyway.greatest ? range.greatest : Interval::kNone}));
    Expr form = reader->read(symbol.value, symbol.isUnsigned);
    if (form.terms().size() != 1 || form.hasDivision() ||
        form.terms()[0].coefficient != 1)
      continue;
    auto [entry, isNew] = values.try_emplace(form.terms()[0].number);
    if (isNew || form.constant() == 0)
      entry->second = parameter - form.constant();
  }
  for (const poly::Clause &clause : known.clauses()) {
    Condition own(clause);
    bool isExpressible = !isRangeEnd(clause);
    own.forEachVariable([&](const Expr::Term &term) {
      isExpressible &= values.count(term.number) > 0;
    });
    if (isExpressible)
      all.add(own.rewrite([&](const Expr &expr) {
        return expr.rewrite([&](Expr::Kind, unsigned k) { return values[k]; });
      }));
  }
  Condition modest;
  for (const poly::Clause &clause : all.clauses())
    if (llvm::none_of(clause.constraints, [](const poly::Constraint &one) {
          return one.expr.hasConstantFrom(kLargeFactConstant);
        }))
      modest.add(clause);
  return modest;
} catch (const poly::Overflow &) {
  return {};
}
