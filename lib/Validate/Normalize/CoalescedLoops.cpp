// If no factor is negative, `t` from 0 to `n * m` goes through the pairs
// `(t floordiv m, t mod m)` as two nested loops do. A product that overflows
// would be more trips than any run lasts. Other sizes get a branch of their
// own: the original keeps its loop there, and the transformed code must not get
// there.
#include "Compatibility.h"
#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Intervals.h"
#include "Validate/Lift/Marks.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static constexpr size_t kMaxFactors = 8;

namespace {

/// An affine expression with its operands.
struct Factor {
  AffineExpr expr;
  SmallVector<Value> values;
  unsigned numDims;

  static Factor of(Value value) {
    return {getAffineDimExpr(0, value.getContext()), {value}, 1};
  }
  Factor with(AffineExpr other) const { return {other, values, numDims}; }
  Operands getOperands() const { return {values, numDims}; }
  Value getValue() const { return getOperands().find(expr); }
  std::optional<int64_t> getConstant() const {
    if (auto constant = dyn_cast<AffineConstantExpr>(expr))
      return constant.getValue();
    return getValue() ? getConstantIntValue(getValue()) : std::nullopt;
  }
};

/// The basis of an `affine.delinearize_index`, from the outside in.
SmallVector<Factor> getBasis(Operation *op) {
  SmallVector<Factor> basis;
  unsigned next = 1;
  // MLIR 19 has operands only.
  auto sizes = op->getAttrOfType<DenseI64ArrayAttr>("static_basis");
  if (!sizes)
    return llvm::map_to_vector(op->getOperands().drop_front(), Factor::of);
  for (int64_t size : sizes.asArrayRef())
    basis.push_back(
        ShapedType::isDynamic(size)
            ? Factor::of(op->getOperand(next++))
            : Factor{getAffineConstantExpr(size, op->getContext()), {}, 0});
  return basis;
}

class LoopSplitter {
public:
  LoopSplitter(MLIRContext *context, Side side)
      : side(side), terms(options), builder(context) {}

  /// With `isChecked`, no factor is negative where the loop runs.
  bool split(Operation *loop, bool isChecked = false);

private:
  bool readTrips(Operation *loop);
  void addFactors(const Factor &product, SmallVectorImpl<Factor> &list);
  bool areSame(const Factor &a, const Factor &b);
  bool divide(SmallVectorImpl<Factor> &list, const Factor &divisor);
  std::optional<Factor> findDivisor(Value counter);
  bool keepsOuterBounds(Value counter);
  void replaceDivisions(Value counter, Value quotient, Value remainder);
  Value build(const Factor &factor, Location location);
  Value buildIsIrregular(ArrayRef<Factor> all, Location location);

  const Side side;
  ValidationOptions options;
  Terms terms;
  OpBuilder builder;
  /// Of the trips of the loop. Once a divisor is found, it is left out.
  SmallVector<Factor> factors;
};

// In the original, a product that wraps makes a short and well defined run.
void LoopSplitter::addFactors(const Factor &product,
                              SmallVectorImpl<Factor> &list) {
  Operation *op =
      product.getValue() ? product.getValue().getDefiningOp() : nullptr;
  auto binary = dyn_cast<AffineBinaryOpExpr>(product.expr);
  if (list.size() > kMaxFactors)
    return;
  if (binary && binary.getKind() == AffineExprKind::Mul) {
    addFactors(product.with(binary.getLHS()), list);
    addFactors(product.with(binary.getRHS()), list);
  } else if (auto apply = dyn_cast_if_present<affine::AffineApplyOp>(op);
             apply &&
             apply.getMap().getResult(0).getKind() == AffineExprKind::Mul) {
    addFactors({apply.getMap().getResult(0), apply->getOperands(),
                apply.getMap().getNumDims()},
               list);
  } else if (isa_and_present<arith::MulIOp>(op) && !hasFlagsBesidesNsw(op) &&
             (side == Side::After || hasNsw(op))) {
    for (Value operand : op->getOperands())
      addFactors(Factor::of(operand), list);
  } else {
    list.push_back(product);
  }
}

bool LoopSplitter::readTrips(Operation *loop) {
  factors.clear();
  if (!loop->getDiscardableAttrs().empty() ||
      !getCounter(loop).getType().isIndex())
    return false;
  if (auto affine = dyn_cast<affine::AffineForOp>(loop)) {
    AffineMap upper = affine.getUpperBoundMap();
    if (!affine.hasConstantLowerBound() ||
        affine.getConstantLowerBound() != 0 || affine.getStepAsInt() != 1 ||
        upper.getNumResults() != 1)
      return false;
    addFactors({upper.getResult(0), affine.getUpperBoundOperands(),
                upper.getNumDims()},
               factors);
  } else {
    auto plain = cast<scf::ForOp>(loop);
    if (!isConstantIntValue(plain.getLowerBound(), 0) ||
        !isConstantIntValue(plain.getStep(), 1) || loop->getAttr("unsignedCmp"))
      return false;
    addFactors(Factor::of(plain.getUpperBound()), factors);
  }
  return factors.size() <= kMaxFactors;
}

bool LoopSplitter::areSame(const Factor &a, const Factor &b) {
  if (a.getConstant() || b.getConstant())
    return a.getConstant() == b.getConstant();
  if (a.getValue() && a.getValue() == b.getValue())
    return true;
  // A reader remembers values, and splitting erases some.
  TermReader reader(terms);
  auto find = [&](const Factor &factor) {
    auto apply = factor.getValue()
                     ? factor.getValue().getDefiningOp<affine::AffineApplyOp>()
                     : nullptr;
    return apply ? reader.find(
                       apply.getMap().getResult(0),
                       {apply->getOperands(), apply.getMap().getNumDims()})
                 : reader.find(factor.expr, factor.getOperands());
  };
  std::optional<unsigned> term = find(a);
  return term && term == find(b);
}

/// Takes `divisor` out of the product of `list`.
bool LoopSplitter::divide(SmallVectorImpl<Factor> &list,
                          const Factor &divisor) {
  std::optional<int64_t> constant = divisor.getConstant();
  if (constant && *constant <= 0)
    return false;
  for (Factor &factor : list) {
    if (list.size() > 1 && areSame(factor, divisor)) {
      list.erase(&factor);
      return true;
    }
    if (std::optional<int64_t> own = factor.getConstant();
        own && constant && *own % *constant == 0) {
      factor.expr = builder.getAffineConstantExpr(*own / *constant);
      return true;
    }
  }
  return false;
}

/// The divisor, if `expr` is a quotient or a remainder of `counter`.
AffineExpr matchDivision(AffineExpr expr, Operands operands, Value counter) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  return binary &&
                 (expr.getKind() == AffineExprKind::Mod ||
                  expr.getKind() == AffineExprKind::FloorDiv) &&
                 operands.find(binary.getLHS()) == counter
             ? binary.getRHS()
             : AffineExpr();
}

/// Calls `visit` with each divisor of `counter` in `user`. Returns false if
/// `user` also takes it in another way.
bool forEachDivisor(Operation *user, Value counter,
                    function_ref<void(const Factor &)> visit) {
  if (isNamed(user, "arith", "divsi divui floordivsi remsi remui")) {
    visit(Factor::of(user->getOperand(1)));
    return user->getOperand(1) != counter && !hasFlagsBesidesNsw(user);
  }
  if (isNamed(user, "affine", "delinearize_index")) {
    if (user->getNumResults() < 2)
      return false;
    visit(getBasis(user).back());
    return !llvm::is_contained(user->getOperands().drop_front(), counter);
  }
  AffineMap map = getTrailingMap(user);
  if (!map)
    return false;
  Factor all{nullptr, user->getOperands().take_back(map.getNumInputs()),
             map.getNumDims()};
  int undivided = 0;
  for (AffineExpr result : map.getResults())
    result.walk([&](AffineExpr expr) {
      undivided += all.getOperands().find(expr) == counter;
      if (AffineExpr divisor =
              matchDivision(expr, all.getOperands(), counter)) {
        --undivided;
        visit(all.with(divisor));
      }
    });
  return undivided == 0 &&
         !llvm::is_contained(user->getOperands().drop_back(map.getNumInputs()),
                             counter);
}

std::optional<Factor> LoopSplitter::findDivisor(Value counter) {
  std::optional<Factor> divisor;
  bool areEqual = true;
  for (Operation *user : counter.getUsers())
    if (!forEachDivisor(user, counter, [&](const Factor &own) {
          areEqual &= !divisor || areSame(*divisor, own);
          divisor = own;
        }))
      return std::nullopt;
  if (!divisor || !areEqual)
    return std::nullopt;
  // What is known before the loop is the factor, which equals the divisor.
  SmallVector<Factor> all = factors;
  if (!divide(factors, *divisor))
    return std::nullopt;
  if (std::optional<int64_t> constant = divisor->getConstant())
    return Factor{builder.getAffineConstantExpr(*constant), {}, 0};
  return *llvm::find_if(
      all, [&](const Factor &factor) { return areSame(factor, *divisor); });
}

/// Whether each `affine.delinearize_index` of `counter` that is left with no
/// division states the trips as its outer bound, if any. It is undefined past
/// that bound.
bool LoopSplitter::keepsOuterBounds(Value counter) {
  return llvm::all_of(counter.getUsers(), [&](Operation *user) {
    if (!isNamed(user, "affine", "delinearize_index") ||
        user->getNumResults() != 2)
      return true;
    SmallVector<Factor> basis = getBasis(user);
    return basis.size() == 1 ||
           (factors.size() == 1 && areSame(basis.front(), factors.front()));
  });
}

void LoopSplitter::replaceDivisions(Value counter, Value quotient,
                                    Value remainder) {
  while (!counter.use_empty()) {
    Operation *user = *counter.user_begin();
    if (AffineMap map = getTrailingMap(user)) {
      Operands operands{user->getOperands().take_back(map.getNumInputs()),
                        map.getNumDims()};
      DenseMap<AffineExpr, AffineExpr> replacements;
      for (AffineExpr result : map.getResults())
        result.walk([&](AffineExpr expr) {
          if (matchDivision(expr, operands, counter))
            replacements[expr] = builder.getAffineSymbolExpr(
                map.getNumSymbols() + (expr.getKind() == AffineExprKind::Mod));
        });
      user->setAttr(
          "map", AffineMapAttr::get(map.replace(replacements, map.getNumDims(),
                                                map.getNumSymbols() + 2)));
      user->insertOperands(user->getNumOperands(), {quotient, remainder});
      user->replaceUsesOfWith(counter, quotient);
      // The quotient may be divided in turn.
      if (auto apply = dyn_cast<affine::AffineApplyOp>(user))
        if (Value plain = Operands{user->getOperands(), map.getNumDims()}.find(
                apply.getMap().getResult(0))) {
          apply.replaceAllUsesWith(plain);
          apply.erase();
        }
      continue;
    }
    SmallVector<Value> results = {
        isNamed(user, "arith", "remsi remui") ? remainder : quotient};
    if (user->getNumResults() > 2) {
      OperationState state(user->getLoc(), user->getName());
      auto sizes = user->getAttrOfType<DenseI64ArrayAttr>("static_basis");
      state.addOperands(user->getOperands().drop_back(
          !sizes || ShapedType::isDynamic(sizes.asArrayRef().back()) ? 1 : 0));
      state.operands.front() = quotient;
      state.addTypes(TypeRange(user->getResults().drop_back()));
      if (sizes)
        state.addAttribute("static_basis", builder.getDenseI64ArrayAttr(
                                               sizes.asArrayRef().drop_back()));
      results = OpBuilder(user).create(state)->getResults();
    }
    if (user->getNumResults() > 1)
      results.push_back(remainder);
    user->replaceAllUsesWith(results);
    user->erase();
  }
}

Value LoopSplitter::build(const Factor &factor, Location location) {
  if (std::optional<int64_t> constant = factor.getConstant())
    return buildIndex(builder, location, *constant);
  if (Value value = factor.getValue())
    return value;
  return create<affine::AffineApplyOp>(
      builder, location,
      AffineMap::get(factor.numDims, factor.values.size() - factor.numDims,
                     factor.expr),
      factor.values);
}

/// Whether the loop may run although a factor is negative.
Value LoopSplitter::buildIsIrregular(ArrayRef<Factor> all, Location location) {
  IntervalFinder intervals(terms);
  // Unless the product overflows, it takes two negative factors.
  bool needsBoth =
      all.size() == 2 && llvm::all_of(all, [&](const Factor &one) {
        return intervals.find(one.expr, one.getOperands()).getMinSignedBits() <=
               32;
      });
  Value zero = buildIndex(builder, location, 0), result;
  for (const Factor &factor : all) {
    Value own =
        create<arith::CmpIOp>(builder, location, arith::CmpIPredicate::slt,
                              build(factor, location), zero);
    if (!result)
      result = own;
    else if (needsBoth)
      result = create<arith::AndIOp>(builder, location, result, own);
    else
      result = create<arith::OrIOp>(builder, location, result, own);
  }
  return result;
}

bool LoopSplitter::split(Operation *loop, bool isChecked) {
  if (!readTrips(loop))
    return false;
  SmallVector<Factor> all = factors;
  Value counter = getCounter(loop);
  std::optional<Factor> divisor = findDivisor(counter);
  if (!divisor || !keepsOuterBounds(counter))
    return false;

  Location location = loop->getLoc();
  builder.setInsertionPoint(loop);
  Operation *outer = nullptr;
  auto buildNest = [&]() -> SmallVector<Value> {
    SmallVector<Value> sizes;
    AffineExpr product = builder.getAffineConstantExpr(1);
    for (const Factor &factor : factors) {
      product = product * builder.getAffineSymbolExpr(sizes.size());
      sizes.push_back(build(factor, location));
    }
    Value size = build(*divisor, location);
    outer = enterLoop(builder, location, builder.getConstantAffineMap(0), {},
                      AffineMap::get(0, sizes.size(), product), sizes, 1,
                      loop->getOperands().take_back(loop->getNumResults()));
    Operation *inner = enterLoop(builder, location, size, getCarried(outer));
    setYield(outer, inner->getResults());
    Block &body = loop->getRegion(0).front();
    for (auto [old, now] : llvm::zip(getCarried(loop), getCarried(inner)))
      Value(old).replaceAllUsesWith(now);
    moveBody(body, builder);
    setYield(inner, body.back().getOperands());
    replaceDivisions(counter, getCounter(outer), getCounter(inner));
    return outer->getResults();
  };
  auto isRegular = [](const Factor &factor) {
    return factor.getConstant().value_or(-1) >= 0;
  };
  auto buildRest = [&]() -> SmallVector<Value> {
    if (side == Side::Before)
      return builder.clone(*loop)->getResults();
    setMark(builder.getInsertionBlock()->getParentOp(), Mark::Excluded);
    return loop->getOperands().take_back(loop->getNumResults());
  };
  if (isChecked || llvm::all_of(all, isRegular))
    loop->replaceAllUsesWith(buildNest());
  else
    loop->replaceAllUsesWith(
        buildBranch(builder, location, buildIsIrregular(all, location),
                    loop->getResultTypes(), buildRest, buildNest));
  loop->erase();
  split(outer, /*isChecked=*/isChecked || all.size() > 2);
  return true;
}

} // namespace

bool validate::splitCoalescedLoops(Operation *function, Side side) {
  bool hasChanged = false;
  for (Operation *loop : collectOps(function, [](Operation *op) {
         return isa<affine::AffineForOp, scf::ForOp>(op);
       }))
    hasChanged |= LoopSplitter(function->getContext(), side).split(loop);
  return hasChanged;
}
