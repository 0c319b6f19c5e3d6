#include "Analysis/IndexReader.h"

#include "Analysis/Effects.h"
#include "Analysis/Speculation.h"
#include "Analysis/Symbols.h"
#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Analysis/ParametricBounds.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// How far a chain of definitions is followed, which bounds the recursion.
static constexpr unsigned kMaxChainLength = 256;

/// Composition can double an expression at each step.
static constexpr unsigned kMaxVariableUses = 256;

/// MLIR's value bounds take cubic time in the values that they look at.
static constexpr unsigned kMaxValuesBounded = 8;

std::string Symbol::printTerm() const {
  // MLIR prints the symbols as s0, s1..., and no operator has that letter.
  std::string text = llvm::to_string(term);
  std::replace(text.begin(), text.end(), 's', 'p');
  return floor ? "max(" + text + ", " + std::to_string(*floor) + ")" : text;
}

static Operation *findAnchor(Operation *op, Operation *scope) {
  for (Operation *parent = op->getParentOp();
       parent && parent != scope && !isDraftScope(parent) &&
       !parent->hasTrait<OpTrait::AffineScope>() &&
       !parent->hasTrait<OpTrait::IsIsolatedFromAbove>();
       parent = op->getParentOp())
    op = parent;
  return op;
}

IndexReader::IndexReader(Operation *place, Operation *scope, Purpose purpose)
    : anchor(findAnchor(place, scope)), top(anchor->getParentRegion()),
      purpose(purpose), indexWidth(getIndexWidth(place)),
      ranges([this](unsigned k) { return getParameter(k).range; }, indexWidth) {
}

void IndexReader::enter(Value counter, poly::Loop range, bool isUnsigned) {
  ranges.enter(std::move(range));
  ranges.assumeLastStepFits();
  bindCounter(counter, isUnsigned);
}

void IndexReader::bindCounter(Value value, bool isUnsigned) {
  Expr counter = Expr::loop(ranges.getLoops().size() - 1);
  if (isUnsigned)
    unsignedCounters.insert(value);
  bool isExact =
      !isUnsigned || isWithin(counter, Interval::ofWidth(widthOf(value)));
  readings.try_emplace(value, Reading{counter, isExact});
}

void IndexReader::limit(Value value, const Interval &range) {
  unsigned position = toParameter(value, false).terms()[0].number;
  if (position >= kFirstDatum)
    data[position - kFirstDatum].range = getParameter(position).range & range;
}

void IndexReader::leaveCall() {
  // The next call passes other operands.
  auto forget = [&](Value value) {
    readings.erase(value);
    for (bool isUnsigned : {false, true})
      parameters.erase({value, isUnsigned});
  };
  frames.pop_back_val().body->getParent()->walk([&](Block *block) {
    llvm::for_each(block->getArguments(), forget);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), forget);
  });
}

Value IndexReader::getActual(Value value) const {
  for (const Frame &frame : llvm::reverse(frames))
    if (auto argument = dyn_cast<BlockArgument>(value);
        argument && argument.getOwner() == frame.body)
      value = cast<CallOpInterface>(frame.call)
                  .getArgOperands()[argument.getArgNumber()];
  return value;
}

bool IndexReader::isInCallee(Value value) const {
  return llvm::any_of(frames, [&](const Frame &frame) {
    return frame.body->getParent()->isAncestor(value.getParentRegion());
  });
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

bool IndexReader::isOutside(Value value) const {
  return value.getParentRegion()->isAncestor(top);
}

bool IndexReader::isInvariant(Value value) {
  value = getActual(value);
  if (isInCallee(value))
    return false;
  if (isOutside(value))
    return true;
  if (auto known = invariants.find(value); known != invariants.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  if (!op || chainLength > kMaxChainLength)
    return false;
  bool invariant = false;
  if (OpFoldResult size =
          purpose == Purpose::Model ? resolveDim(value) : nullptr)
    invariant = isa<Attribute>(size) || isInvariant(cast<Value>(size));
  else // For a model, the divisors of an affine map are clamped.
    invariant =
        (purpose == Purpose::Model
             ? isSafeToSpeculate(op) || getComputedMap(op)
             : isSafeToSpeculate(op) && !mayYieldPoisonWithoutFlags(op)) &&
        !dependsOnPosition(op, top->findAncestorOpInRegion(*op)) &&
        llvm::all_of(op->getOperands(),
                     [&](Value operand) { return isInvariant(operand); });
  return invariants[value] = invariant;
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

Expr IndexReader::addSymbol(Symbol symbol) {
  for (auto [position, known] : llvm::enumerate(symbols))
    if (symbol.value
            ? known.value && symbol.isUnsigned == known.isUnsigned &&
                  computeTheSame(symbol.value, known.value)
            : symbol.term == known.term && symbol.floor == known.floor &&
                  symbol.reach == known.reach)
      return Expr::parameter(position);
  if (!symbol.value) {
    auto earlier = llvm::map_to_vector(symbols, std::mem_fn(&Symbol::range));
    symbol.range = findRange(symbol.term, 0, earlier, ranges.getIndex())
                       .value_or(ranges.getIndex());
    if (symbol.floor)
      symbol.range = symbol.range.max({*symbol.floor, *symbol.floor});
    if (!symbol.reach.empty())
      symbol.range = symbol.range | Interval{0, 0};
  }
  Expr parameter = Expr::parameter(symbols.size());
  symbols.push_back(symbol);
  if (symbol.value && purpose == Purpose::Model)
    learnFacts(symbol.value, parameter);
  return parameter;
}

Expr IndexReader::toParameter(Value value, bool isUnsigned) {
  if (!frames.empty())
    value = getActual(value);
  if (auto known = parameters.find({value, isUnsigned});
      known != parameters.end())
    return known->second;
  Symbol symbol{value};
  symbol.isUnsigned = isUnsigned;
  symbol.range = inferRange(value, isUnsigned, indexWidth);
  if (findKnownRange && !isInCallee(value) &&
      (purpose == Purpose::Model || isOutside(value)))
    symbol.range = symbol.range & findKnownRange(value, isUnsigned);
  Expr parameter = Expr::parameter(kFirstDatum + data.size());
  if (ranges.getIndex().contains(symbol.range) && isInvariant(value))
    parameter = addSymbol(std::move(symbol));
  else
    data.push_back(std::move(symbol));
  return parameters[{value, isUnsigned}] = parameter;
}

void IndexReader::learnFacts(Value value, const Expr &parameter) try {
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
  // Upstream's bounds relate values, which intervals cannot. But they take no
  // sum to wrap, so the interval has to confirm them.
  auto isUnconditional = [](Value reached) {
    Operation *source = reached.getDefiningOp();
    return source && isSafeToSpeculate(source) && !mayYieldPoison(source);
  };
  Interval range = ranges.of(parameter);
  if (range.least == ranges.getIndex().least || !value.getType().isIndex() ||
      !isa_and_present<ValueBoundsOpInterface>(op) || !isUnconditional(value))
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
    facts.add(poly::atLeast(parameter, std::min(*least, int64_t(range.least))));
} catch (const poly::Overflow &) {
  return; // A fact is only ever a help.
}

bool IndexReader::isAffine(const Expr &expr) {
  return llvm::all_of(expr.terms(), [](const Expr::Term &term) {
    return term.dividend ? isAffine(*term.dividend) : term.number < kFirstDatum;
  });
}

bool IndexReader::isWithin(const Extremum &form, const Interval &range) const {
  return llvm::all_of(form.terms, [&](const Expr &term) {
    return ranges.isWithin(term, range);
  });
}

static bool isSmall(const Extremum &form) {
  unsigned size = 0;
  for (const Expr &term : form.terms)
    term.forEachVariable([&](const Expr::Term &) { ++size; });
  return size <= kMaxVariableUses && form.terms.size() <= poly::kMaxBounds;
}

IndexReader::Reading IndexReader::readModular(Value value) {
  if (!frames.empty())
    value = getActual(value);
  if (auto known = readings.find(value); known != readings.end())
    return known->second;
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  std::optional<Reading> reading;
  if (auto result = dyn_cast<OpResult>(value);
      result && chainLength <= kMaxChainLength) {
    try {
      reading = compute(result);
    } catch (const poly::Overflow &) {
      reading.reset();
    }
  }
  if (reading && (!reading->isExact || purpose == Purpose::Facts))
    reading->isExact =
        isWithin(reading->form, Interval::ofWidth(widthOf(value)));
  if (reading && widthOf(value) > indexWidth &&
      !isWithin(reading->form, ranges.getIndex()))
    reading.reset();
  // A raise writes the form as an affine map.
  if (reading && reading->isExact && purpose != Purpose::Model &&
      !llvm::all_of(reading->form.terms,
                    [&](const Expr &term) { return ranges.partsFit(term); }))
    reading->isExact = false;
  // What the input divides once before the nest is not divided again in it.
  if (!reading || !isSmall(reading->form) ||
      (!reading->form.isSingle() && !reading->isExact) ||
      (purpose == Purpose::Raise && isOutside(value) &&
       (!reading->form.isSingle() ||
        reading->form.terms.front().hasDivision())))
    reading = {toParameter(value, /*isUnsigned=*/false), true};
  return readings.try_emplace(value, *reading).first->second;
}

Extremum IndexReader::readExtremum(Value value, bool isUnsigned) {
  Reading reading = readModular(value);
  if (!isUnsigned)
    return reading.isExact ? std::move(reading.form)
                           : toParameter(value, false);
  value = getActual(value);
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)) &&
      constant.isIntN(std::min(indexWidth, 64U) - 1))
    return Expr(int64_t(constant.getZExtValue()));
  if (unsignedCounters.contains(value) ||
      (reading.isExact
           ? isNatural(reading.form)
           : isWithin(reading.form, Interval::ofWidth(widthOf(value), true) &
                                        ranges.getIndex())))
    return reading.form;
  return toParameter(value, true);
}

Expr IndexReader::read(Value value, bool isUnsigned) {
  Extremum form = readExtremum(value, isUnsigned);
  return form.isSingle() ? std::move(form.terms.front())
                         : toParameter(value, isUnsigned);
}

std::optional<Expr> IndexReader::readAffine(OpFoldResult value) {
  std::optional<int64_t> constant = getConstantIntValue(value);
  if (constant == INT64_MIN)
    return std::nullopt;
  Expr expr = constant ? *constant : read(cast<Value>(value));
  return isAffine(expr) ? std::optional(std::move(expr)) : std::nullopt;
}

std::vector<Expr> IndexReader::readBound(Value value, BoundSide side,
                                         bool isUnsigned) {
  Extremum form = readExtremum(value, isUnsigned);
  if (form.isSingle() || form.isMax == (side == BoundSide::Lower))
    return form.terms;
  return {toParameter(value, isUnsigned)};
}

std::optional<Expr> IndexReader::readSubscript(Value value, bool &mayWrap) {
  Reading reading = readModular(value);
  const Expr &form = reading.form.terms.front();
  if (reading.isExact || !isAffine(form))
    return readAffine(value);
  // No address space has room for a quarter of all that 64 bits can count.
  Interval::End all = Interval::End(1) << indexWidth;
  Interval::End longest = std::min(all / 2, Interval::End(1) << 62);
  if (ranges.isWithin(form, {longest - all, all - 1}))
    return form;
  if (!ranges.isWithin(poly::shapeOf(form), {-all / 4, all / 4}))
    return readAffine(value);
  mayWrap = true;
  return form;
}

Expr IndexReader::ignoreWrapping(const Expr &expr, Type type) const {
  if (expr.isConstant() || expr.terms()[0].kind != Expr::Kind::Parameter ||
      expr != Expr::parameter(expr.terms()[0].number))
    return expr;
  auto known = readings.find(getParameter(expr.terms()[0].number).value);
  return known != readings.end() && known->first.getType() == type &&
                 known->second.form.isSingle()
             ? known->second.form.terms.front()
             : expr;
}

/// Nothing if the result is not quasi-affine.
static std::optional<Expr> combine(AffineExprKind kind, const Expr &lhs,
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

std::optional<Expr> IndexReader::readTerm(AffineExpr expr, unsigned numDims,
                                          ValueRange operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Expr() + constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return read(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return read(operands[numDims + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Expr> lhs = readTerm(binary.getLHS(), numDims, operands);
  std::optional<Expr> rhs = readTerm(binary.getRHS(), numDims, operands);
  if (!lhs || !rhs)
    return std::nullopt;
  if (std::optional<Expr> result = combine(expr.getKind(), *lhs, *rhs))
    return result;
  if (purpose != Purpose::Model || lhs->depth() > 0 || rhs->depth() > 0 ||
      !isAffine(*lhs) || !isAffine(*rhs))
    return std::nullopt;
  MLIRContext *context = anchor->getContext();
  return addSymbol({nullptr, getAffineBinaryOpExpr(
                                 expr.getKind(), toAffineExpr(*lhs, context),
                                 toAffineExpr(*rhs, context))});
}

std::optional<Expr> IndexReader::read(AffineExpr expr, unsigned numDims,
                                      ValueRange operands) try {
  std::optional<Expr> result = readTerm(expr, numDims, operands);
  if (result && purpose == Purpose::Model && !isAffine(*result))
    result.reset();
  return result;
} catch (const poly::Overflow &) {
  return std::nullopt;
}

std::optional<std::vector<Expr>> IndexReader::read(AffineMap map,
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

std::optional<Expr> polyperfect::fromAffineExpr(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Expr() + constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return Expr::loop(dim.getPosition());
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return Expr::parameter(symbol.getPosition());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Expr> lhs = fromAffineExpr(binary.getLHS());
  std::optional<Expr> rhs = fromAffineExpr(binary.getRHS());
  return lhs && rhs ? combine(expr.getKind(), *lhs, *rhs) : std::nullopt;
}
