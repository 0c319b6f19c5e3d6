// How `IndexReader` reads each operation.

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

static std::optional<Extremum> join(Extremum a, const Extremum &b, bool isMax) {
  if ((!a.isSingle() && a.isMax != isMax) ||
      (!b.isSingle() && b.isMax != isMax))
    return std::nullopt;
  for (const Expr &term : b.terms)
    if (!llvm::is_contained(a.terms, term))
      a.terms.push_back(term);
  return Extremum(std::move(a.terms), isMax);
}

std::optional<IndexReader::Reading> IndexReader::compute(OpResult result) {
  auto exact = [](auto form) {
    return form ? std::optional(Reading{std::move(*form), true}) : std::nullopt;
  };
  Operation *op = result.getOwner();
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant))) {
    std::optional<int64_t> value =
        constant.sextOrTrunc(widthOf(result)).trySExtValue();
    return value && *value != INT64_MIN ? exact(std::optional<Expr>(*value))
                                        : std::nullopt;
  }
  if (OpFoldResult size = resolveDim(result);
      size && (purpose == Purpose::Model || !isOutside(result)))
    return isa<Value>(size) ? readModular(cast<Value>(size))
                            : exact(readAffine(size));
  if (purpose == Purpose::Model && !isa<affine::AffineApplyOp>(op) &&
      isInvariant(result))
    return std::nullopt;
  if (AffineMap map = getComputedMap(op)) {
    std::optional<std::vector<Expr>> terms = read(map, op->getOperands());
    if (!terms)
      return std::nullopt;
    return Reading{{std::move(*terms), isa<affine::AffineMaxOp>(op)}, true};
  }
  if (AffineExpr expr = expandIndexResult(result))
    return exact(read(expr, op->getNumOperands(), op->getOperands()));

  StringRef name = getArithName(op);
  if (name == "addi" || name == "subi" || name == "muli" || name == "shli")
    return computeSum(op, name);
  if (name == "index_cast" || name == "extsi" || name == "trunci")
    return computeCast(op, /*isUnsigned=*/false);
  if (name == "index_castui" || name == "extui")
    return computeCast(op, /*isUnsigned=*/true);
  if (name == "select")
    return computeSelect(op);
  if (!name.ends_with("i") || op->getNumOperands() != 2 || name == "cmpi")
    return std::nullopt;
  bool isUnsigned = name.ends_with("ui");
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
  return Reading{*form, !isUnsigned ||
                            llvm::all_of(op->getOperands(), [&](Value operand) {
                              Reading own = readModular(operand);
                              return own.isExact && isNatural(own.form);
                            })};
}

std::optional<IndexReader::Reading> IndexReader::computeSum(Operation *op,
                                                            StringRef name) {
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
  if (name == "subi")
    scale(b.form, -1);
  if (name == "addi" || name == "subi") {
    if (!b.form.isSingle())
      std::swap(a, b);
    if (!b.form.isSingle())
      return std::nullopt;
    for (Expr &term : a.form.terms)
      term = term + b.form.terms.front();
  } else {
    bool isShift = name == "shli";
    if (!isShift && isConstant(a))
      std::swap(a, b);
    int64_t factor = b.form.terms.front().constant();
    if (!isConstant(b) ||
        (isShift && (factor < 0 || factor > 61 || !b.isExact)))
      return std::nullopt;
    scale(a.form, isShift ? int64_t(1) << factor : factor);
  }
  // Where an operation with `nsw` wraps, to use it is undefined.
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return Reading{std::move(a.form),
                 a.isExact && b.isExact && flags && flags.hasNoSignedWrap()};
}

std::optional<IndexReader::Reading> IndexReader::computeCast(Operation *op,
                                                             bool isUnsigned) {
  Value source = op->getOperand(0);
  unsigned from = widthOf(source), to = widthOf(op->getResult(0));
  if (from < to)
    return Reading{readExtremum(source, isUnsigned), true};
  Reading reading = readModular(source);
  reading.isExact &= from == to;
  // A value that is too wide for an index would spoil a result that is not.
  if (from > to && reading.form.isSingle() &&
      !isAffine(reading.form.terms.front()) && isInvariant(op->getResult(0)))
    return std::nullopt;
  return reading;
}

/// A division, a remainder, a right shift or a mask, by a constant.
std::optional<Expr> IndexReader::computeQuotient(Operation *op,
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
  if ((name == "divsi" || name == "remsi") && !isNatural(dividend))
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
IndexReader::computeSignedQuotient(Operation *select,
                                   const poly::Constraint &test) {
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

std::optional<IndexReader::Reading> IndexReader::computeSelect(Operation *op) {
  auto compare = op->getOperand(0).getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return std::nullopt;
  using Order = arith::CmpIPredicate;
  Order order = compare.getPredicate();
  bool isLess = order == Order::slt || order == Order::sle;
  Value a = op->getOperand(1), b = op->getOperand(2);
  if ((isLess || order == Order::sgt || order == Order::sge) &&
      ((compare.getLhs() == a && compare.getRhs() == b) ||
       (compare.getLhs() == b && compare.getRhs() == a))) {
    Extremum first = readExtremum(a, false);
    std::optional<Extremum> form =
        join(first, readExtremum(b, false), isLess != (compare.getLhs() == a));
    return form ? std::optional(Reading{*form, true}) : std::nullopt;
  }
  auto [condition, isExact] = readTest(compare, true);
  if (isExact && (condition.isAlways() || condition.isNever()))
    return readModular(condition.isAlways() ? a : b);
  if (!isExact || condition.countConstraints() != 1 ||
      condition.clauses()[0].isNegated)
    return std::nullopt;
  const poly::Constraint &test = condition.clauses()[0].constraints[0];
  if (std::optional<Expr> quotient = computeSignedQuotient(op, test))
    return Reading{*quotient, true};
  // The ranges may decide the test, and so have read the division already.
  Interval range = ranges.of(test.expr);
  if (range.least < 0 && range.greatest >= 0)
    return std::nullopt;
  return readModular(range.least >= 0 ? a : b);
}
