#include "Model/AffineReader.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// How far a chain of definitions is followed, which bounds the recursion.
static constexpr unsigned kMaxChainLength = 256;
/// Composition can double an expression at each step.
static constexpr unsigned kMaxVariableUses = 256;
/// MLIR's value bounds take cubic time in the values that they look at.
static constexpr unsigned kMaxValuesBounded = 8;

AffineReader::AffineReader(Operation *place) : anchor(place) {
  while (anchor->getParentOp() &&
         !anchor->getParentOp()->hasTrait<OpTrait::AffineScope>() &&
         !anchor->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
         !anchor->getParentOp()->getDiscardableAttr("polyperfect.scope"))
    anchor = anchor->getParentOp();
}

void AffineReader::bindLoop(Value counter, unsigned position) {
  expressions[counter] = Expr::loop(position);
}

OpFoldResult polyperfect::resolveDim(Value value) {
  auto dim = value.getDefiningOp<memref::DimOp>();
  std::optional<int64_t> index = dim ? dim.getConstantIndex() : std::nullopt;
  if (!index)
    return nullptr;
  Value source = dim.getSource();
  while (auto cast = source.getDefiningOp<memref::CastOp>())
    source = cast.getSource();
  auto type = dyn_cast<MemRefType>(source.getType());
  if (!type || *index < 0 || *index >= type.getRank())
    return nullptr;
  if (!type.isDynamicDim(*index))
    return Builder(value.getContext()).getIndexAttr(type.getDimSize(*index));
  unsigned position = type.getDynamicDimIndex(*index);
  if (auto alloc = source.getDefiningOp<memref::AllocOp>())
    return alloc.getDynamicSizes()[position];
  if (auto view = source.getDefiningOp<memref::ViewOp>())
    return view.getSizes()[position];
  if (auto subview = source.getDefiningOp<memref::SubViewOp>())
    if (subview.getSizes().size() == size_t(type.getNumDynamicDims()))
      return subview.getSizes()[position];
  return nullptr;
}

bool AffineReader::isInvariant(Value value) {
  if (!anchor->isAncestor(value.getParentRegion()->getParentOp()))
    return true;
  if (auto known = invariants.find(value); known != invariants.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  if (!op || chainLength > kMaxChainLength)
    return false;
  bool invariant = false;
  if (OpFoldResult size = resolveDim(value))
    invariant = isa<Attribute>(size) || isInvariant(cast<Value>(size));
  else // The divisors of an affine map are clamped when it is hoisted.
    invariant = (isSafeToSpeculate(op) || getComputedMap(op)) &&
                !dependsOnPosition(op, anchor) &&
                llvm::all_of(op->getOperands(), [&](Value operand) {
                  return isInvariant(operand);
                });
  return invariants[value] = invariant;
}

std::optional<Expr> AffineReader::read(Value value) {
  if (auto known = expressions.find(value); known != expressions.end())
    return known->second;
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  std::optional<Expr> expr;
  if (chainLength <= kMaxChainLength)
    expr = compute(value);
  if (!expr && isInvariant(value))
    expr = parameterFor({value, nullptr});
  return expressions[value] = expr;
}

std::optional<Expr> AffineReader::readMixed(OpFoldResult value) {
  if (auto dynamic = dyn_cast<Value>(value))
    return read(dynamic);
  return combine(AffineExprKind::Add, getConstantIntValue(value), 0);
}

std::optional<Expr> AffineReader::compute(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return combine(AffineExprKind::Add, *constant, 0);
  Operation *op = value.getDefiningOp();
  if (!op)
    return std::nullopt;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return read(apply.getAffineMap().getResult(0),
                apply.getAffineMap().getNumDims(), apply.getOperands());
  if (OpFoldResult size = resolveDim(value))
    return readMixed(size);
  if (isInvariant(value))
    return std::nullopt;
  if (AffineExpr expr = expandIndexResult(cast<OpResult>(value)))
    return read(expr, op->getNumOperands(), op->getOperands());
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return std::nullopt;
  std::optional<Expr> lhs = read(op->getOperand(0));
  std::optional<Expr> rhs = read(op->getOperand(1));
  if (isa<arith::SubIOp>(op))
    rhs = combine(AffineExprKind::Mul, rhs, -1);
  return combine(isa<arith::MulIOp>(op) ? AffineExprKind::Mul
                                        : AffineExprKind::Add,
                 lhs, rhs);
}

std::optional<Expr> polyperfect::combineAffinely(AffineExprKind kind,
                                                 const Expr &lhs,
                                                 const Expr &rhs) {
  if (kind == AffineExprKind::Add)
    return lhs + rhs;
  if (kind == AffineExprKind::Mul && lhs.isConstant())
    return rhs * lhs.constant();
  if (!rhs.isConstant())
    return std::nullopt;
  if (kind == AffineExprKind::Mul)
    return lhs * rhs.constant();
  if (rhs.constant() <= 0)
    return std::nullopt;
  if (kind == AffineExprKind::Mod)
    return lhs.mod(rhs.constant());
  return kind == AffineExprKind::FloorDiv ? lhs.floorDiv(rhs.constant())
                                          : lhs.ceilDiv(rhs.constant());
}

std::optional<Expr> AffineReader::combine(AffineExprKind kind,
                                          const std::optional<Expr> &lhs,
                                          const std::optional<Expr> &rhs) {
  if (!lhs || !rhs)
    return std::nullopt;
  try {
    if (std::optional<Expr> result = combineAffinely(kind, *lhs, *rhs)) {
      unsigned uses = 0;
      result->forEachVariable([&](const Expr::Term &) { ++uses; });
      return uses <= kMaxVariableUses ? result : std::nullopt;
    }
  } catch (const poly::Overflow &) {
    return std::nullopt;
  }
  if (lhs->depth() > 0 || rhs->depth() > 0)
    return std::nullopt;
  MLIRContext *context = anchor->getContext();
  return parameterFor(
      {nullptr, getAffineBinaryOpExpr(kind, toAffineExpr(*lhs, context),
                                      toAffineExpr(*rhs, context))});
}

std::optional<Expr> AffineReader::read(AffineExpr expr, unsigned numDims,
                                       ValueRange operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return combine(AffineExprKind::Add, constant.getValue(), 0);
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return read(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return read(operands[numDims + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Expr> lhs = read(binary.getLHS(), numDims, operands);
  std::optional<Expr> rhs = read(binary.getRHS(), numDims, operands);
  return combine(expr.getKind(), lhs, rhs);
}

std::optional<std::vector<Expr>> AffineReader::read(AffineMap map,
                                                    ValueRange operands) {
  std::vector<Expr> results;
  for (AffineExpr result : map.getResults()) {
    std::optional<Expr> expr = read(result, map.getNumDims(), operands);
    if (!expr)
      return std::nullopt;
    results.push_back(std::move(*expr));
  }
  return results;
}

std::optional<poly::Clause> AffineReader::read(IntegerSet set,
                                               ValueRange operands) {
  poly::Clause clause({}, false);
  for (auto [constraint, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    std::optional<Expr> expr = read(constraint, set.getNumDims(), operands);
    if (!expr)
      return std::nullopt;
    try {
      clause.constraints.push_back(
          (isEquality ? poly::equal : poly::atLeast)(*expr, 0));
    } catch (const poly::Overflow &) {
      return std::nullopt;
    }
  }
  return clause;
}

std::optional<poly::Clause> AffineReader::readBranch(Region &region) try {
  auto branch = dyn_cast<affine::AffineIfOp>(region.getParentOp());
  std::optional<poly::Clause> test =
      branch ? read(branch.getIntegerSet(), branch.getOperands())
             : std::nullopt;
  return test && region.getRegionNumber() == 1 ? !*test : test;
} catch (const poly::Overflow &) {
  return std::nullopt;
}

Expr AffineReader::restrictTo(const Expr &expr, Reach reach) {
  return parameterFor({nullptr, toAffineExpr(expr, anchor->getContext()),
                       std::nullopt, std::move(reach)});
}

Expr AffineReader::tameUpperBound(const Expr &upper, int64_t lower,
                                  bool isAlwaysWild) {
  if (upper.depth() > 0)
    return upper;
  bool isWild = false;
  upper.forEachVariable([&](const Expr::Term &term) {
    const Symbol &symbol = symbols[term.number];
    isWild |= isAlwaysWild || !symbol.reach.empty() ||
              (symbol.value && mayComeFromNegative(symbol.value));
  });
  if (!isWild)
    return upper;
  Expr tamed =
      parameterFor({nullptr, toAffineExpr(upper, anchor->getContext()), lower});
  facts.add(poly::atLeast(tamed, lower));
  if (isAlwaysWild)
    facts.add(poly::atLeast(tamed, upper));
  return tamed;
}

static bool computeTheSame(Value a, Value b) {
  if (a == b)
    return true;
  Operation *first = a.getDefiningOp(), *second = b.getDefiningOp();
  // Without operands, a pure operation may be an `undef`.
  return first && second && first->getName() == second->getName() &&
         first->getNumResults() == 1 && first->getNumOperands() > 0 &&
         OperationEquivalence::isEquivalentTo(
             first, second, OperationEquivalence::exactValueMatch, nullptr,
             OperationEquivalence::IgnoreLocations) &&
         isSafeToSpeculate(first);
}

Expr AffineReader::parameterFor(Symbol symbol) {
  for (auto [position, known] : llvm::enumerate(symbols))
    if (symbol.value
            ? known.value && computeTheSame(symbol.value, known.value)
            : symbol.term == known.term && symbol.floor == known.floor &&
                  symbol.reach == known.reach)
      return Expr::parameter(position);
  Expr parameter = Expr::parameter(symbols.size());
  symbols.push_back(symbol);
  if (symbol.value)
    learnFacts(symbol.value, parameter);
  return parameter;
}

void AffineReader::learnFacts(Value value, const Expr &parameter) try {
  Operation *op = value.getDefiningOp();
  if (AffineMap map = getComputedMap(op)) {
    auto relate = isa<affine::AffineMinOp>(op) ? poly::atMost : poly::atLeast;
    for (AffineExpr result : map.getResults())
      if (auto side = read(result, map.getNumDims(), op->getOperands()))
        facts.add(relate(parameter, *side));
    return;
  }
  if (isa_and_present<ShapedDimOpInterface>(op)) {
    facts.add(poly::atLeast(parameter, 0));
    return;
  }
  // Upstream's bounds take each operation to be defined. For one that is not
  // total, or that can yield poison, they hold only where the input needs it.
  auto isUnconditional = [](Value reached) {
    Operation *source = reached.getDefiningOp();
    return source && isSafeToSpeculate(source) && !mayYieldPoison(source);
  };
  if (!isa_and_present<ValueBoundsOpInterface>(op) || !isUnconditional(value))
    return;
  unsigned numReached = 0;
  auto stops = [&](Value reached, std::optional<int64_t>,
                   ValueBoundsConstraintSet &) {
    return !isUnconditional(reached) || resolveDim(reached) ||
           ++numReached > kMaxValuesBounded;
  };
  std::optional<int64_t> least = ValueBoundsConstraintSet::computeConstantBound(
      presburger::BoundType::LB, value, stops);
  if (least)
    facts.add(poly::atLeast(parameter, *least));
} catch (const poly::Overflow &) {
  return; // A fact is only ever a help.
}

AffineExpr polyperfect::toAffineExpr(const Expr &expr, MLIRContext *context) {
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const Expr::Term &term : expr.terms()) {
    AffineExpr atom;
    if (term.kind == Expr::Kind::Loop)
      atom = getAffineDimExpr(term.number, context);
    else if (term.kind == Expr::Kind::Parameter)
      atom = getAffineSymbolExpr(term.number, context);
    else if (term.kind == Expr::Kind::Mod)
      atom = toAffineExpr(*term.dividend, context) % term.number;
    else
      atom = toAffineExpr(*term.dividend, context).floorDiv(term.number);
    sum = sum + atom * term.coefficient;
  }
  return sum + expr.constant();
}
