#include "Loops/IntegerReader.h"

#include "Analysis/Effects.h"
#include "Model/AffineReader.h"
#include "polyhedral/Analysis/ParametricBounds.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// How far a chain of definitions is followed, which bounds the recursion.
static constexpr unsigned kMaxDefinitions = 128;
/// Composition can double an expression or a condition at each step.
static constexpr unsigned kMaxReadingSize = 64;

IntegerReader::IntegerReader(Operation *scope)
    : scope(scope), indexWidth(getIndexWidth(scope)) {}

void IntegerReader::enter(Value counter, poly::Loop range, bool isUnsigned) {
  loops.push_back(std::move(range));
  bindCounter(counter, isUnsigned);
}

void IntegerReader::bindCounter(Value value, bool isUnsigned) {
  Expr counter = Expr::loop(loops.size() - 1);
  if (isUnsigned)
    unsignedCounters.insert(value);
  bool isExact =
      !isUnsigned || fits(counter, Interval::ofWidth(getWidth(value), false));
  readings.try_emplace(value, Reading{counter, isExact});
}

unsigned IntegerReader::getWidth(Value value) const {
  return value.getType().isIndex() ? indexWidth
                                   : value.getType().getIntOrFloatBitWidth();
}

bool IntegerReader::isOutside(Value value) const {
  return value.getParentRegion()->isAncestor(&scope->getRegion(0));
}

bool IntegerReader::isInvariant(Value value) {
  if (isOutside(value))
    return true;
  if (auto known = invariants.find(value); known != invariants.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  bool invariant =
      op && chainLength <= 2 * kMaxDefinitions && isSafeToHoist(op, scope) &&
      !mayYieldPoisonWithoutFlags(op) &&
      llvm::all_of(op->getOperands(),
                   [&](Value operand) { return isInvariant(operand); });
  return invariants[value] = invariant;
}

Expr IntegerReader::getParameter(Value value, bool isUnsigned) {
  if (auto known = parameters.find({value, isUnsigned});
      known != parameters.end())
    return Expr::parameter(known->second);
  Interval range = inferRange(value, isUnsigned, indexWidth);
  Interval held = Interval::ofWidth(indexWidth, /*isUnsigned=*/false);
  bool isHeld = getWidth(value) + isUnsigned <= indexWidth ||
                (held.least < range.least && range.greatest < held.greatest);
  bool isHuge = getWidth(value) == 64 &&
                !Interval::ofWidth(63, false).contains(guessRange(value, 1));
  atoms.push_back(
      {value, isUnsigned, isHeld && isInvariant(value), range, isHuge});
  parameters[{value, isUnsigned}] = atoms.size() - 1;
  return Expr::parameter(atoms.size() - 1);
}

void IntegerReader::assumeOffset(Value value) {
  Atom &atom = atoms[getParameter(value, false).terms()[0].number];
  atom.range.least = std::max<int64_t>(atom.range.least, 0);
  atom.isHuge = false;
}

bool IntegerReader::hasHugeAtom(const Expr &expr) const {
  bool isFound = false;
  expr.forEachVariable([&](const Expr::Term &term) {
    isFound |= term.kind == Expr::Kind::Parameter && atoms[term.number].isHuge;
  });
  return isFound;
}

bool IntegerReader::isAffine(const Expr &expr) const {
  bool affine = true;
  expr.forEachVariable([&](const Expr::Term &term) {
    affine &= term.kind == Expr::Kind::Loop || atoms[term.number].isSymbol;
  });
  return affine;
}

/// `expr` must use no loop.
static Interval evaluateOnRanges(const Expr &expr, ArrayRef<Atom> atoms) {
  Interval sum{expr.constant(), expr.constant()};
  for (const Expr::Term &term : expr.terms()) {
    Interval own{0, term.number - 1};
    if (term.isVariable())
      own = atoms[term.number].range;
    else if (term.kind == Expr::Kind::FloorDiv)
      own = evaluateOnRanges(*term.dividend, atoms).floorDiv(term.number);
    sum = sum + own * term.coefficient;
  }
  return sum;
}

Interval IntegerReader::findRange(const Expr &expr) const try {
  if (expr.depth() == 0)
    return evaluateOnRanges(expr, atoms);
  Interval range;
  for (const Expr &limit : poly::upperLimits(expr, loops))
    range.greatest =
        std::min(range.greatest, evaluateOnRanges(limit, atoms).greatest);
  for (const Expr &limit : poly::upperLimits(-expr, loops))
    range.least = std::max(range.least, evaluateOnRanges(-limit, atoms).least);
  return range;
} catch (const poly::Overflow &) {
  return {};
}

std::vector<Expr>
IntegerReader::findInvariantLimits(ArrayRef<Expr> exprs) const {
  std::vector<Expr> limits;
  for (const Expr &expr : exprs)
    // The input may never compute a new limit, so that must not wrap.
    for (const Expr &limit : poly::upperLimits(expr, loops))
      if (isAffine(limit) && (limit == expr || fitsIndex(limit) ||
                              (indexWidth == 64 && isModest(limit))))
        limits.push_back(limit);
  return limits;
}

bool IntegerReader::fits(const Extremum &form, const Interval &range) const {
  return llvm::all_of(form.terms, [&](const Expr &term) {
    Interval own = findRange(term);
    return own.least > INT64_MIN && own.greatest < INT64_MAX &&
           range.contains(own);
  });
}

bool IntegerReader::fitsIndex(const Extremum &form) const {
  return fits(form, Interval::ofWidth(indexWidth, /*isUnsigned=*/false));
}

/// Whether `form` may be a size or a subscript, and is no hash, say.
bool IntegerReader::isModest(const Extremum &form) const {
  int64_t limit = int64_t(1) << (std::min(indexWidth, 64U) * 3 / 8);
  return llvm::all_of(form.terms, [&](const Expr &expr) {
    return std::abs(expr.constant()) < limit && !hasHugeAtom(expr) &&
           llvm::all_of(
               expr.terms(),
               [&](const Expr::Term &term) {
                 return std::abs(term.coefficient) < limit;
               });
  });
}

static bool isSmall(const Extremum &form) {
  unsigned size = 0;
  for (const Expr &term : form.terms)
    term.forEachVariable([&](const Expr::Term &) { ++size; });
  return size <= kMaxReadingSize && form.terms.size() <= poly::kMaxBounds;
}

IntegerReader::Reading IntegerReader::readModular(Value value) {
  if (auto known = readings.find(value); known != readings.end())
    return known->second;
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  std::optional<Reading> reading;
  Operation *op = value.getDefiningOp();
  if (op && op->getNumResults() == 1 && chainLength <= kMaxDefinitions) {
    try {
      reading = compute(op);
    } catch (const poly::Overflow &) {
      reading.reset();
    }
  }
  if (reading && !reading->isExact)
    reading->isExact =
        fits(reading->form, Interval::ofWidth(getWidth(value), false));
  if (reading && getWidth(value) > indexWidth && !fitsIndex(reading->form))
    reading.reset();
  // What the input divides once before the nest is not divided again in it.
  if (!reading || !isSmall(reading->form) ||
      (!reading->form.isSingle() && !reading->isExact) ||
      (isOutside(value) && (!reading->form.isSingle() ||
                            reading->form.terms.front().hasDivision())))
    reading = {getParameter(value, /*isUnsigned=*/false), true};
  return readings.try_emplace(value, *reading).first->second;
}

Extremum IntegerReader::readExtremum(Value value, bool isUnsigned) {
  Reading reading = readModular(value);
  if (!isUnsigned)
    return reading.isExact ? reading.form : getParameter(value, false);
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)) &&
      constant.isIntN(std::min(indexWidth, 64U) - 1))
    return Expr(int64_t(constant.getZExtValue()));
  auto isNatural = [&](const Expr &term) { return findRange(term).least >= 0; };
  if (unsignedCounters.contains(value) ||
      (reading.isExact
           ? llvm::all_of(reading.form.terms, isNatural)
           : fits(reading.form, Interval::ofWidth(getWidth(value), true)) &&
                 fitsIndex(reading.form)))
    return reading.form;
  return getParameter(value, true);
}

Expr IntegerReader::read(Value value, bool isUnsigned) {
  Extremum form = readExtremum(value, isUnsigned);
  return form.isSingle() ? form.terms.front() : getParameter(value, isUnsigned);
}

std::vector<Expr> IntegerReader::readBound(Value value, BoundSide side,
                                           bool isUnsigned) {
  Extremum form = readExtremum(value, isUnsigned);
  if (form.isSingle() || form.isMax == (side == BoundSide::Lower))
    return form.terms;
  return {getParameter(value, isUnsigned)};
}

Expr IntegerReader::ignoreWrapping(const Expr &expr, Type type) const {
  if (expr.isConstant() || expr.terms()[0].kind != Expr::Kind::Parameter ||
      expr != Expr::parameter(expr.terms()[0].number))
    return expr;
  auto known = readings.find(atoms[expr.terms()[0].number].value);
  return known != readings.end() && known->first.getType() == type &&
                 known->second.form.isSingle()
             ? known->second.form.terms.front()
             : expr;
}

/// The name of the same operation in the arith dialect, without the dialect;
/// empty if `op` is of neither that nor the index dialect.
static StringRef getArithName(Operation *op) {
  auto [dialect, name] = op->getName().getStringRef().split('.');
  if (dialect != "index")
    return dialect == "arith" ? name : "";
  return llvm::StringSwitch<StringRef>(name)
      .Case("add", "addi")
      .Case("sub", "subi")
      .Case("mul", "muli")
      .Case("shl", "shli")
      .Case("and", "andi")
      .Case("casts", "index_cast")
      .Case("castu", "index_castui")
      .Case("mins", "minsi")
      .Case("maxs", "maxsi")
      .Case("minu", "minui")
      .Case("maxu", "maxui")
      .Case("divs", "divsi")
      .Case("divu", "divui")
      .Case("rems", "remsi")
      .Case("remu", "remui")
      .Case("shrs", "shrsi")
      .Case("shru", "shrui")
      .Case("floordivs", "floordivsi")
      .Case("ceildivs", "ceildivsi")
      .Case("ceildivu", "ceildivui")
      .Default("");
}

static std::optional<Extremum> join(Extremum a, const Extremum &b, bool isMax) {
  if ((!a.isSingle() && a.isMax != isMax) ||
      (!b.isSingle() && b.isMax != isMax))
    return std::nullopt;
  for (const Expr &term : b.terms)
    if (!llvm::is_contained(a.terms, term))
      a.terms.push_back(term);
  return Extremum(std::move(a.terms), isMax);
}

std::optional<IntegerReader::Reading> IntegerReader::compute(Operation *op) {
  auto exact = [](auto form) {
    return form ? std::optional(Reading{*form, true}) : std::nullopt;
  };
  Value result = op->getResult(0);
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
    return constant.isSignedIntN(63)
               ? exact(std::optional<Expr>(constant.getSExtValue()))
               : std::nullopt;
  if (AffineMap map = getComputedMap(op)) {
    std::optional<std::vector<Expr>> terms = read(map, op->getOperands());
    if (!terms)
      return std::nullopt;
    return Reading{{std::move(*terms), isa<affine::AffineMaxOp>(op)}, true};
  }
  if (OpFoldResult size = resolveDim(result); size && !isOutside(result))
    return isa<Value>(size)
               ? readModular(cast<Value>(size))
               : exact(std::optional<Expr>(*getConstantIntValue(size)));

  StringRef name = getArithName(op);
  if (name == "addi" || name == "subi" || name == "muli" || name == "shli")
    return computeSum(op, name == "shli" ? '<' : name.front());
  if (name == "index_cast" || name == "extsi" || name == "trunci")
    return computeCast(op, /*isUnsigned=*/false);
  if (name == "index_castui" || name == "extui")
    return computeCast(op, /*isUnsigned=*/true);
  if (name == "select")
    return computeSelect(op);
  bool isUnsigned = name.ends_with("ui");
  if (!name.ends_with("i") || op->getNumOperands() != 2 || name == "cmpi")
    return std::nullopt;
  std::optional<Extremum> form;
  if (name.starts_with("min") || name.starts_with("max")) {
    Extremum first = readExtremum(op->getOperand(0), isUnsigned);
    form = join(first, readExtremum(op->getOperand(1), isUnsigned),
                name.starts_with("max"));
  } else if (std::optional<Expr> quotient = computeQuotient(op, name)) {
    form = *quotient;
  }
  if (!form)
    return std::nullopt;
  // An unsigned result is the signed one too, if its operands are.
  auto isNatural = [&](Value operand) {
    Reading own = readModular(operand);
    return own.isExact && llvm::all_of(own.form.terms, [&](const Expr &term) {
             return findRange(term).least >= 0;
           });
  };
  return Reading{*form,
                 !isUnsigned || llvm::all_of(op->getOperands(), isNatural)};
}

/// `kind` is 'a' to add, 's' to subtract, 'm' to multiply or '<' to shift.
std::optional<IntegerReader::Reading> IntegerReader::computeSum(Operation *op,
                                                                char kind) {
  Reading a = readModular(op->getOperand(0));
  Reading b = readModular(op->getOperand(1));
  auto scale = [](Extremum &form, int64_t factor) {
    for (Expr &term : form.terms)
      term = term * factor;
    form.isMax ^= factor < 0;
  };
  auto isConstant = [](const Reading &side) {
    return side.form.isSingle() && side.form.terms.front().isConstant();
  };
  if (kind == 's')
    scale(b.form, -1);
  if (kind == 'm' ? isConstant(a) : kind != '<' && !b.form.isSingle())
    std::swap(a, b);
  if (kind == 'a' || kind == 's') {
    if (!b.form.isSingle())
      return std::nullopt;
    for (Expr &term : a.form.terms)
      term = term + b.form.terms.front();
  } else {
    int64_t factor = b.form.terms.front().constant();
    if (!isConstant(b) || (kind == '<' && (factor < 0 || factor > 61)))
      return std::nullopt;
    scale(a.form, kind == '<' ? int64_t(1) << factor : factor);
  }
  // Where an operation with `nsw` wraps, to use it is undefined.
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  bool isExact = a.isExact && b.isExact &&
                 ((flags && flags.hasNoSignedWrap()) ||
                  (op->getResult(0).getType().isIndex() && isModest(a.form)));
  return Reading{std::move(a.form), isExact};
}

std::optional<IntegerReader::Reading>
IntegerReader::computeCast(Operation *op, bool isUnsigned) {
  Value source = op->getOperand(0);
  unsigned from = getWidth(source), to = getWidth(op->getResult(0));
  if (from < to)
    return Reading{readExtremum(source, isUnsigned), true};
  Reading reading = readModular(source);
  reading.isExact &= from == to;
  // An atom that is too wide for an index would spoil a result that is not.
  if (from > to && reading.form.isSingle() &&
      !isAffine(reading.form.terms.front()) && isInvariant(op->getResult(0)))
    return std::nullopt;
  return reading;
}

/// A division, a remainder, a right shift or a mask, by a constant.
std::optional<Expr> IntegerReader::computeQuotient(Operation *op,
                                                   StringRef name) {
  bool isShift = name.starts_with("shr"), isMask = name == "andi";
  if (!isShift && !isMask && !name.contains("div") && !name.starts_with("rem"))
    return std::nullopt;
  Expr right = read(op->getOperand(1));
  int64_t divisor = right.constant();
  if (!right.isConstant() || divisor < 0 || (isShift && divisor > 61))
    return std::nullopt;
  divisor = isShift ? int64_t(1) << divisor : divisor + isMask;
  if (divisor == 0 || (isMask && !llvm::isPowerOf2_64(divisor)))
    return std::nullopt;
  Expr dividend = read(op->getOperand(0), name.ends_with("ui"));
  // These round towards zero.
  if ((name == "divsi" || name == "remsi") && findRange(dividend).least < 0)
    return std::nullopt;
  if (!isAffine(dividend) && isInvariant(op->getResult(0)))
    return std::nullopt;
  if (isMask || name.starts_with("rem"))
    return dividend.mod(divisor);
  return name.starts_with("ceil") ? dividend.ceilDiv(divisor)
                                  : dividend.floorDiv(divisor);
}

/// The sequences by which `--lower-affine` rounds a signed division. `select`
/// is the last operation, and `test` is its condition.
std::optional<Expr>
IntegerReader::computeSignedQuotient(Operation *select,
                                     const poly::Clause &test) {
  Value onTrue = select->getOperand(1), onFalse = select->getOperand(2);
  auto getDivisor = [&](Operation *division) {
    Expr divisor = read(division->getOperand(1));
    return divisor.isConstant() ? divisor.constant() : 0;
  };
  if (auto remainder = onFalse.getDefiningOp<arith::RemSIOp>()) {
    int64_t divisor = getDivisor(remainder);
    if (divisor > 0 && test == poly::below(read(remainder), 0) &&
        read(onTrue) == read(remainder) + divisor)
      return read(remainder.getLhs()).mod(divisor);
    return std::nullopt;
  }
  auto negation = onTrue.getDefiningOp<arith::SubIOp>();
  auto quotient =
      negation ? negation.getRhs().getDefiningOp<arith::DivSIOp>() : nullptr;
  auto choice =
      quotient ? quotient.getLhs().getDefiningOp<arith::SelectOp>() : nullptr;
  if (!choice || choice.getCondition() != select->getOperand(0) ||
      getDivisor(quotient) <= 0)
    return std::nullopt;
  // ceil(x / d) = floor((x - 1) / d) + 1, so both are a floor plus an offset.
  Expr dividend = read(choice.getFalseValue());
  Expr offset = read(onFalse) - read(quotient);
  if (!offset.isConstant() || !(test == poly::below(dividend, 0)) ||
      read(choice.getTrueValue()) != -dividend - 1 ||
      read(onTrue) != offset - 1 - read(quotient))
    return std::nullopt;
  return (dividend + offset * getDivisor(quotient))
      .floorDiv(getDivisor(quotient));
}

std::optional<IntegerReader::Reading>
IntegerReader::computeSelect(Operation *op) {
  auto compare = op->getOperand(0).getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return std::nullopt;
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = compare.getPredicate();
  bool isLess = predicate == Predicate::slt || predicate == Predicate::sle;
  Value a = op->getOperand(1), b = op->getOperand(2);
  if ((isLess || predicate == Predicate::sgt || predicate == Predicate::sge) &&
      ((compare.getLhs() == a && compare.getRhs() == b) ||
       (compare.getLhs() == b && compare.getRhs() == a))) {
    Extremum first = readExtremum(a, false);
    std::optional<Extremum> form =
        join(first, readExtremum(b, false), isLess != (compare.getLhs() == a));
    return form ? std::optional(Reading{*form, true}) : std::nullopt;
  }
  std::optional<poly::Clause> test = readCondition(compare);
  if (!test)
    return std::nullopt;
  if (std::optional<Expr> quotient = computeSignedQuotient(op, *test))
    return Reading{*quotient, true};
  // The ranges may decide the test, and so have read the division already.
  if (test->isNegated || test->constraints.front().isEquality)
    return std::nullopt;
  Interval range = findRange(test->constraints.front().expr);
  if (range.least < 0 && range.greatest >= 0)
    return std::nullopt;
  return readModular(range.least >= 0 ? a : b);
}

std::optional<Expr> IntegerReader::read(AffineExpr expr, unsigned numDims,
                                        ValueRange operands) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Expr() + constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return read(operands[dim.getPosition()]);
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return read(operands[numDims + symbol.getPosition()]);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Expr> lhs = read(binary.getLHS(), numDims, operands);
  std::optional<Expr> rhs = read(binary.getRHS(), numDims, operands);
  return lhs && rhs ? combineAffinely(expr.getKind(), *lhs, *rhs)
                    : std::nullopt;
}

std::optional<std::vector<Expr>> IntegerReader::read(AffineMap map,
                                                     ValueRange operands) try {
  std::vector<Expr> results;
  for (AffineExpr result : map.getResults()) {
    std::optional<Expr> expr = read(result, map.getNumDims(), operands);
    if (!expr)
      return std::nullopt;
    results.push_back(std::move(*expr));
  }
  return results;
} catch (const poly::Overflow &) {
  return std::nullopt;
}

std::optional<poly::Clause> IntegerReader::computeCondition(Operation *op) {
  using Predicate = arith::CmpIPredicate;
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    Predicate predicate = compare.getPredicate();
    bool isUnsigned = predicate >= Predicate::ult;
    Expr a = read(compare.getLhs(), isUnsigned);
    Expr b = read(compare.getRhs(), isUnsigned);
    // A constraint computes the difference, which the comparison did not.
    if (!compare.getLhs().getType().isIndex() && !fitsIndex(a - b - 1))
      return std::nullopt;
    if (compare.getLhs().getType().isIndex() && (b != 0 || hasHugeAtom(a)) &&
        !isModest(a - b) && !fitsIndex(a - b - 1))
      return std::nullopt;
    switch (predicate) {
    case Predicate::eq:
    case Predicate::ne:
      return poly::Clause({poly::equal(a, b)}, predicate == Predicate::ne);
    case Predicate::slt:
    case Predicate::ult:
      return poly::below(a, b);
    case Predicate::sle:
    case Predicate::ule:
      return poly::atMost(a, b);
    case Predicate::sgt:
    case Predicate::ugt:
      return poly::below(b, a);
    case Predicate::sge:
    case Predicate::uge:
      return poly::atLeast(a, b);
    }
  }
  if (!isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return std::nullopt;
  std::optional<poly::Clause> a = readCondition(op->getOperand(0));
  if (a && isa<arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_One()))
    return !*a;
  std::optional<poly::Clause> b = readCondition(op->getOperand(1));
  if (!a || !b || isa<arith::XOrIOp>(op))
    return std::nullopt;
  // a or b = not (not a and not b)
  bool isNegated = isa<arith::OrIOp>(op);
  if (isNegated)
    a = !*a, b = !*b;
  if (a->isNegated || b->isNegated ||
      a->constraints.size() + b->constraints.size() > kMaxReadingSize)
    return std::nullopt;
  llvm::append_range(a->constraints, b->constraints);
  return poly::Clause(std::move(a->constraints), isNegated);
}

std::optional<poly::Clause> IntegerReader::readCondition(Value condition) {
  if (auto known = conditions.find(condition); known != conditions.end())
    return known->second;
  llvm::SaveAndRestore step(chainLength, chainLength + 1);
  std::optional<poly::Clause> clause;
  Operation *op = condition.getDefiningOp();
  if (op && chainLength <= kMaxDefinitions) {
    try {
      clause = computeCondition(op);
    } catch (const poly::Overflow &) {
      clause.reset();
    }
  }
  return conditions.try_emplace(condition, std::move(clause)).first->second;
}
