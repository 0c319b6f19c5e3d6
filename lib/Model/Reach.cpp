#include "Model/Reach.h"

#include "Analysis/Effects.h"
#include "Analysis/EnclosingContext.h"
#include "Model/LoopTree.h"
#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyperfect/Perfection.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// Where `region` runs, if its owner is a loop or an `affine.if`.
static std::optional<poly::Clause> readEntryTest(Region &region,
                                                 IndexReader &reader) {
  Operation *owner = region.getParentOp();
  if (auto loop = dyn_cast<affine::AffineForOp>(owner)) {
    poly::Loop range = readRange(loop, reader);
    if (!range.lower.empty() && !range.upper.empty())
      return poly::runs(range);
  }
  auto loop = dyn_cast<scf::ForOp>(owner);
  if (loop && loop.getInductionVar().getType().isIndex() &&
      !loop->hasAttr("unsignedCmp")) {
    std::optional<Expr> lower = reader.readAffine(loop.getLowerBound());
    std::optional<Expr> upper = reader.readAffine(loop.getUpperBound());
    if (lower && upper)
      return poly::below(*lower, *upper);
  }
  return reader.readBranch(region);
}

std::optional<Reach> polyperfect::findReach(Operation *op, Operation *outermost,
                                            const poly::Loops &loops,
                                            IndexReader &reader) {
  Reach reach;
  for (; op != outermost; op = op->getParentOp()) {
    for (Operation *before = op; (before = before->getPrevNode());)
      if (mayNotReturn(before))
        return std::nullopt;
    Region &region = *op->getParentRegion();
    if (auto branch = dyn_cast<scf::IfOp>(region.getParentOp())) {
      if (!reader.isInvariant(branch.getCondition()))
        return std::nullopt;
      reach.emplace_back(
          Predicate{branch.getCondition(), region.getRegionNumber() == 1});
      continue;
    }
    std::optional<poly::Clause> test = readEntryTest(region, reader);
    if (!test)
      return std::nullopt;
    poly::Condition condition(*test);
    for (const poly::Clause &clause : condition.clauses()) {
      const poly::Constraint &first = clause.constraints.front();
      if (poly::Condition(clause).depth() == 0 &&
          llvm::all_of(clause.constraints, [&](const poly::Constraint &one) {
            return reader.getRanges().fitsTwoWords(one.expr);
          }))
        reach.emplace_back(clause);
      else if (clause.isNegated || first.isEquality ||
               !poly::staysWithin(-first.expr, loops, 0))
        return std::nullopt;
    }
  }
  return reach;
}

/// Adds the values that the parameter at `position` is made of.
static void addValues(unsigned position, ArrayRef<Symbol> symbols,
                      SmallVectorImpl<Value> &values) {
  if (Value value = symbols[position].value)
    return values.push_back(value);
  for (unsigned earlier = 0; earlier < position; ++earlier)
    if (symbols[position].term.isFunctionOfSymbol(earlier))
      addValues(earlier, symbols, values);
}

/// Whether `region` is a branch that runs only while the parameter at
/// `position` is small enough.
static bool limits(Region &region, unsigned position, IndexReader &reader) {
  if (auto branch = dyn_cast<scf::IfOp>(region.getParentOp())) {
    Value value = reader.getSymbols()[position].value;
    if (auto cast = value ? value.getDefiningOp<arith::IndexCastOp>() : nullptr)
      value = cast.getIn();
    return llvm::any_of(
        findPureSources(branch.getCondition()), [&](Operation *source) {
          return isa<arith::CmpIOp>(source) &&
                 llvm::is_contained(source->getOperands(), value);
        });
  }
  std::optional<poly::Clause> test = reader.readBranch(region);
  if (!test)
    return false;
  poly::Condition condition(*test);
  return llvm::any_of(condition.clauses(), [&](const poly::Clause &clause) {
    const Expr &expr = clause.constraints.front().expr;
    return !clause.isNegated && expr.hasTermsOf(-Expr::parameter(position));
  });
}

Expr SpeculatedBounds::confineParameter(unsigned position, Operation *member,
                                        const poly::Loops &loops) {
  SmallVector<Value> values;
  addValues(position, reader.getSymbols(), values);
  SmallVector<Operation *> sources;
  for (Value value : values)
    llvm::append_range(sources, findPureSources(value));
  bool mayBeHuge = isLoop(member) && llvm::any_of(values, mayComeFromNegative);
  for (Operation *op = member; isLoop(member) && op != root;
       op = op->getParentOp())
    mayBeHuge = mayBeHuge || limits(*op->getParentRegion(), position, reader);
  if (!mayBeHuge && llvm::none_of(sources, mayYieldPoison))
    return Expr::parameter(position);
  std::optional<Reach> reach = findReach(member, root, loops, reader);
  if (reach && reach->empty())
    return Expr::parameter(position);

  auto *poisonous = llvm::find_if(sources, mayYieldPoisonWithoutFlags);
  if (reach && (poisonous != sources.end() || mayBeHuge))
    return reader.addSymbol({nullptr,
                             getAffineSymbolExpr(position, root->getContext()),
                             std::nullopt, std::move(*reach)});
  if (poisonous != sources.end())
    throw Obstacle{(*poisonous)->getLoc(),
                   "this value may be poison where the loop or the condition "
                   "that uses it is not reached, and no test before the nest "
                   "can tell where that is"};
  for (Operation *source : llvm::make_filter_range(sources, mayYieldPoison))
    flagged.insert(source);
  return Expr::parameter(position);
}

Expr SpeculatedBounds::confine(const Expr &expr, Operation *member,
                               const poly::Loops &loops,
                               Replacements &replacements) {
  bool isChanged = false;
  expr.forEachVariable([&](const Expr::Term &term) {
    if (term.kind != Expr::Kind::Parameter)
      return;
    auto [entry, isNew] = replacements.try_emplace(term.number);
    if (isNew)
      entry->second = confineParameter(term.number, member, loops);
    isChanged |= entry->second.terms().front().number != term.number;
  });
  if (!isChanged)
    return expr;
  return expr.rewrite([&](Expr::Kind kind, unsigned position) {
    return kind == Expr::Kind::Loop ? Expr::loop(position)
                                    : replacements.at(position);
  });
}

Expr SpeculatedBounds::clampUpperBound(const Expr &upper, int64_t lower,
                                       bool isWanted) {
  bool clamps = false;
  upper.forEachVariable([&](const Expr::Term &term) {
    if (upper.depth() > 0)
      return;
    const Symbol &symbol = reader.getParameter(term.number);
    clamps |= isWanted || !symbol.reach.empty() ||
              (symbol.value && mayComeFromNegative(symbol.value));
  });
  if (!clamps)
    return upper;
  Expr clamped = reader.addSymbol(
      {nullptr, toAffineExpr(upper, root->getContext()), lower});
  reader.facts.add(poly::atLeast(clamped, lower));
  if (isWanted)
    reader.facts.add(poly::atLeast(clamped, upper));
  return clamped;
}
