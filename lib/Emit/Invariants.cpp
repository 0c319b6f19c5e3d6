#include "Emit/Invariants.h"

#include "Analysis/Effects.h"
#include "Build/Placeholders.h"
#include "Build/Scratch.h"
#include "Compatibility.h"
#include "polyhedral/Ranges/Clamp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using poly::Expr;

Invariants::Invariants(OpBuilder &builder, const NestModel &model,
                       const poly::Parameters &parameters)
    : builder(builder), model(model), parameters(parameters),
      location(model.loops.front()->getLoc()), inputValues(parameters.size()),
      parameterValues(parameters.size()) {
  llvm::for_each(model.flagged, dropPoisonFlags);
}

template <typename Op, typename... Args>
Value Invariants::createBeforeAnchor(Args &&...args) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(model.anchor);
  return create<Op>(builder, location, std::forward<Args>(args)...);
}

Value Invariants::getConstant(int64_t value) {
  Value &constant = computed[value];
  if (!constant)
    constant = createBeforeAnchor<arith::ConstantIndexOp>(value);
  return constant;
}

Value Invariants::getPlaceholder(Type type) {
  Value &placeholder = placeholders[type];
  if (!placeholder) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(model.anchor);
    placeholder = buildPlaceholder(builder, location, type);
  }
  return placeholder;
}

/// The greater of `least` and `expr`, whose operands are those of `bound`.
Value Invariants::atLeast(int64_t least, AffineExpr expr, BoundMap bound) {
  bound.map = AffineMap::get(bound.map.getNumDims(), bound.map.getNumSymbols(),
                             {expr, builder.getAffineConstantExpr(least)},
                             builder.getContext());
  return createBeforeAnchor<AffineMaxOp>(bound.map, bound.operands);
}

/// Whether all constraints of `clause` hold.
Value Invariants::test(const poly::Clause &clause) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(model.anchor);
  poly::Ranges ranges([&](unsigned k) { return model.scop.intervalOf(k); },
                      model.scop.indexWidth);
  Value all;
  for (const poly::Constraint &constraint : clause.constraints) {
    // Apart from its constant, a lone symbol is compared without any sum.
    int64_t constant = constraint.expr.constant();
    Expr terms = constraint.expr - constant;
    bool isLone = terms.terms().size() == 1 && terms.terms()[0].isVariable() &&
                  std::abs(terms.terms()[0].coefficient) == 1;
    bool isReversed = isLone && terms.terms()[0].coefficient < 0;
    if (isReversed)
      constant = -constant;
    auto getOperand = [&](unsigned k) { return getInput(k); };
    Value sum = isLone ? getInput(terms.terms()[0].number)
                       : WideSums(builder, location, ranges, getOperand)
                             .clamp(constraint.expr, {-1, 1});
    Value holds = createBeforeAnchor<arith::CmpIOp>(
        constraint.isEquality ? arith::CmpIPredicate::eq
        : isReversed          ? arith::CmpIPredicate::sle
                              : arith::CmpIPredicate::sge,
        sum, getConstant(isLone ? -constant : 0));
    all = all ? createBeforeAnchor<arith::AndIOp>(all, holds) : holds;
  }
  return all;
}

/// `value` where `reach` holds, and 0 elsewhere. A select ignores poison on the
/// side that it does not take, and no branch is needed.
Value Invariants::restrictTo(Value value, const Reach &reach) {
  for (const auto &entry : reach) {
    const auto *clause = std::get_if<poly::Clause>(&entry);
    auto [condition, isNegated] =
        clause ? Predicate{test(*clause), clause->isNegated}
               : std::get<Predicate>(entry);
    condition = hoist(condition);
    Value zero = getConstant(0);
    value = createBeforeAnchor<arith::SelectOp>(
        condition, isNegated ? zero : value, isNegated ? value : zero);
  }
  return value;
}

/// Makes each divisor at least 1. The input is undefined if it divides by less.
void Invariants::clampDivisors(BoundMap &bound) {
  std::function<AffineExpr(AffineExpr)> clamp = [&](AffineExpr expr) {
    if (!mayDivideByZero(expr))
      return expr;
    auto binary = cast<AffineBinaryOpExpr>(expr);
    AffineExpr lhs = clamp(binary.getLHS()), rhs = clamp(binary.getRHS());
    auto constant = dyn_cast<AffineConstantExpr>(rhs);
    if (expr.getKind() != AffineExprKind::Add &&
        expr.getKind() != AffineExprKind::Mul &&
        !(constant && constant.getValue() > 0)) {
      bound.operands.push_back(atLeast(1, rhs, bound));
      rhs = builder.getAffineSymbolExpr(bound.map.getNumSymbols());
      bound.map =
          AffineMap::get(bound.map.getNumDims(), bound.map.getNumSymbols() + 1,
                         bound.map.getResults(), builder.getContext());
    }
    return getAffineBinaryOpExpr(expr.getKind(), lhs, rhs);
  };
  auto results = llvm::map_to_vector(bound.map.getResults(), clamp);
  bound.map = AffineMap::get(bound.map.getNumDims(), bound.map.getNumSymbols(),
                             results, builder.getContext());
}

/// Null if `value` is still to be hoisted.
Value Invariants::lookUp(Value value) const {
  return model.anchor->isAncestor(value.getParentRegion()->getParentOp())
             ? hoisted.lookupOrNull(value)
             : value;
}

/// `operands` stand for those of `op`.
void Invariants::hoistOperation(Operation *op, SmallVector<Value> operands,
                                bool isSymbol) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(model.anchor);
  BoundMap bound{getComputedMap(op), std::move(operands)};
  if (bound.map) {
    clampDivisors(bound);
    if (isSymbol && multiplies(bound.map) &&
        mayOverflow(op, model.scop.indexWidth))
      return hoisted.map(
          op->getResult(0),
          buildWrapping(builder, op->getLoc(), bound, isa<AffineMaxOp>(op)));
  }
  const auto *local = model.localBuffers.find(op);
  if (local != model.localBuffers.end()) {
    builder.setInsertionPoint(local->second.place);
    if (auto type = dyn_cast<MemRefType>(op->getResult(0).getType()))
      for (Value &size :
           MutableArrayRef(bound.operands).take_front(type.getNumDynamicDims()))
        size = restrictTo(size, local->second.reach);
    if (local->second.movesToHeap)
      return hoisted.map(
          op->getResult(0),
          allocateLike(builder, cast<memref::AllocaOp>(op), bound.operands));
  }
  Operation *copy = op->clone();
  copy->setOperands(bound.operands);
  if (bound.map)
    copy->setAttr("map", AffineMapAttr::get(bound.map));
  hoisted.map(op->getResults(), builder.insert(copy)->getResults());
}

void Invariants::freeBuffers() {
  for (const auto &[alloc, local] : model.localBuffers)
    if (Value buffer = hoisted.lookupOrNull(alloc->getResult(0))) {
      if (local.free)
        builder.clone(*local.free)->setOperand(0, buffer);
      else if (local.movesToHeap)
        freeScratch(builder, buffer);
    }
}

/// A chain of pure code can be long, so this does not recurse along it.
Value Invariants::hoist(Value value, bool isSymbol) {
  SmallVector<Value> pending = {value};
  while (!pending.empty()) {
    Value next = pending.back();
    if (lookUp(next)) {
      pending.pop_back();
      continue;
    }
    OpFoldResult size = resolveDim(next);
    SmallVector<Value> operands;
    if (!size)
      operands = next.getDefiningOp()->getOperands();
    else if (isa<Value>(size))
      operands = {cast<Value>(size)};
    for (Value &operand : operands)
      if (Value known = lookUp(operand))
        operand = known;
      else
        pending.push_back(operand);
    if (pending.back() != next)
      continue;
    if (size)
      hoisted.map(next, operands.empty()
                            ? getConstant(*getConstantIntValue(size))
                            : operands.front());
    else
      hoistOperation(next.getDefiningOp(), std::move(operands), isSymbol);
  }
  return lookUp(value);
}

Value Invariants::getParameter(unsigned position) {
  Value &value = parameterValues[position];
  if (value)
    return value;
  if (const auto *derived = parameters.getDefinition(position)) {
    if (derived->isWide) {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPoint(model.anchor);
      std::vector<Interval> intervals = findIntervals(parameters, model.scop);
      poly::Ranges ranges([&](unsigned k) { return intervals[k]; },
                          model.scop.indexWidth);
      auto getOperand = [&](unsigned k) { return getParameter(k); };
      return value = WideSums(builder, location, ranges, getOperand, &wide)
                         .define(position);
    }
    auto [map, operands] = bind(derived->operands, {});
    if (map.getNumResults() == 1)
      return value = createBeforeAnchor<AffineApplyOp>(map, operands);
    return value = derived->isMaximum
                       ? createBeforeAnchor<AffineMaxOp>(map, operands)
                       : createBeforeAnchor<AffineMinOp>(map, operands);
  }
  value = getInput(position);
  auto with = [&](Interval::End end) {
    return AffineMap::get(0, 1,
                          {builder.getAffineSymbolExpr(0),
                           builder.getAffineConstantExpr(int64_t(end))},
                          builder.getContext());
  };
  Interval clamp = parameters.getClamp(position);
  if (clamp.least > -Interval::kNone)
    value = createBeforeAnchor<AffineMaxOp>(with(clamp.least), value);
  if (clamp.greatest < Interval::kNone)
    value = createBeforeAnchor<AffineMinOp>(with(clamp.greatest), value);
  return value;
}

/// Whether the input computes the parameter at `position` before the nest.
static bool boundsAnchor(unsigned position, const NestModel &model) {
  const poly::Loop &root = model.scop.root.loop;
  return model.anchor == model.loops.front() &&
         llvm::any_of(
             llvm::concat<const Expr>(root.lower, root.upper),
             [&](const Expr &bound) { return bound.usesParameter(position); });
}

Value Invariants::getInput(unsigned position) {
  Value &value = inputValues[position];
  if (value)
    return value;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(model.anchor);
  const Symbol &symbol = model.symbols[position];
  if (symbol.value)
    return value = castIndex(builder, hoist(symbol.value, /*isSymbol=*/true),
                             builder.getIndexType(), symbol.isUnsigned);
  BoundMap bound;
  SmallVector<AffineExpr> renamed(position);
  for (unsigned k = 0; k < position; ++k)
    if (symbol.term.isFunctionOfSymbol(k)) {
      renamed[k] = builder.getAffineSymbolExpr(bound.operands.size());
      bound.operands.push_back(getInput(k));
    }
  bound.map = AffineMap::get(0, bound.operands.size(),
                             symbol.term.replaceSymbols(renamed));
  clampDivisors(bound);
  if (multiplies(bound.map) &&
      symbol.range.greatest ==
          Interval::ofWidth(model.scop.indexWidth).greatest &&
      !boundsAnchor(position, model))
    bound = {builder.getSymbolIdentityMap(),
             {buildWrapping(builder, location, bound, false)}};
  AffineExpr term = bound.map.getResult(0);
  if (symbol.floor)
    return value = atLeast(*symbol.floor, term, bound);
  return value = restrictTo(
             isa<AffineSymbolExpr>(term) && bound.operands.size() == 1
                 ? bound.operands.front()
                 : createBeforeAnchor<AffineApplyOp>(bound.map, bound.operands),
             symbol.reach);
}

Value Invariants::compute(const Expr &expr) {
  if (expr.isConstant())
    return getConstant(expr.constant());
  Value &value = computed[expr];
  if (value)
    return value;
  auto [map, operands] = bind(expr, {});
  return value = isa<AffineSymbolExpr>(map.getResult(0))
                     ? operands.front()
                     : createBeforeAnchor<AffineApplyOp>(map, operands);
}

BoundMap Invariants::bind(ArrayRef<Expr> exprs, ValueRange counters) {
  return bindMap(
      exprs, counters, [&](unsigned k) { return getParameter(k); },
      builder.getContext());
}
