#include "Analysis/Polynomials.h"

#include "Analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// The search fans out at each operation, and keeps no cache.
static constexpr unsigned kMaxPolynomialNodes = 128;
static constexpr size_t kMaxPolynomialTerms = 16;

static bool isSignedCast(StringRef name) {
  return name == "index_cast" || name == "extsi" || name == "trunci";
}

namespace {

struct ProductFinder {
  bool find(AffineExpr expr, unsigned numDims, ValueRange operands) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      return find(operands[dim.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      return find(operands[numDims + symbol.getPosition()]);
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    bool isProduct = expr.getKind() == AffineExprKind::Mul;
    return (isProduct || expr.getKind() == AffineExprKind::Add) &&
           ((isProduct && !isa<AffineConstantExpr>(binary.getRHS())) ||
            find(binary.getLHS(), numDims, operands) ||
            find(binary.getRHS(), numDims, operands));
  }

  bool find(Value value) {
    Operation *op = reader.getActual(value).getDefiningOp();
    if (!op || ++numNodes > kMaxPolynomialNodes)
      return false;
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
      return find(apply.getMap().getResult(0), apply.getMap().getNumDims(),
                  op->getOperands());
    StringRef name = getArithName(op);
    if (name == "muli" && llvm::none_of(op->getOperands(), [](Value factor) {
          return matchPattern(factor, m_Constant());
        }))
      return true;
    return (name == "addi" || name == "subi" || name == "muli" ||
            isSignedCast(name)) &&
           llvm::any_of(op->getOperands(),
                        [&](Value operand) { return find(operand); });
  }

  const IndexReader &reader;
  unsigned numNodes = 0;
};

class PolynomialReader {
  using Result = std::optional<Polynomial>;

public:
  explicit PolynomialReader(IndexReader &reader)
      : reader(reader), indexWidth(getIndexWidth(reader.getAnchor())) {}

  /// An affine map does not overflow.
  Result read(AffineExpr expr, unsigned numDims, ValueRange operands) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      return read(operands[dim.getPosition()]);
    if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      return read(operands[numDims + symbol.getPosition()]);
    bool isSum = expr.getKind() == AffineExprKind::Add;
    if (!isSum && expr.getKind() != AffineExprKind::Mul)
      return ofAffine(reader.read(expr, numDims, operands));
    auto binary = cast<AffineBinaryOpExpr>(expr);
    Result lhs = read(binary.getLHS(), numDims, operands);
    Result rhs = read(binary.getRHS(), numDims, operands);
    return isSum ? add(lhs, rhs, 1) : multiply(lhs, rhs);
  }

private:
  static Result ofAffine(const std::optional<Expr> &expr) {
    if (!expr || !IndexReader::isAffine(*expr))
      return std::nullopt;
    return Polynomial{{{{}, *expr}}};
  }

  static Result add(Result a, const Result &b, int64_t sign) {
    if (!a || !b)
      return std::nullopt;
    for (const auto &[factors, coefficient] : b->terms)
      a->terms[factors] = a->terms[factors] + coefficient * sign;
    a->isExact &= b->isExact;
    return a;
  }

  static Result multiply(const Result &a, const Result &b) {
    if (!a || !b || a->terms.size() * b->terms.size() > kMaxPolynomialTerms)
      return std::nullopt;
    Polynomial product{{}, a->isExact && b->isExact};
    for (const auto &[left, first] : a->terms)
      for (const auto &[right, second] : b->terms) {
        Polynomial::Factors factors = left;
        llvm::append_range(factors, right);
        if (first.depth() > 0 && second.depth() > 0)
          return std::nullopt;
        Expr coefficient = first.depth() > 0    ? first
                           : second.depth() > 0 ? second
                                                : 1;
        for (const Expr *own : {&first, &second})
          if (own->isConstant())
            coefficient = coefficient * own->constant();
          else if (own->depth() == 0)
            factors.push_back(*own);
        llvm::sort(factors);
        product.terms[factors] = product.terms[factors] + coefficient;
      }
    return product;
  }

  bool fits(const Polynomial &polynomial, Value value) const {
    Interval sum{0, 0};
    for (const auto &[factors, coefficient] : polynomial.terms) {
      Interval term = reader.getRanges().of(coefficient);
      for (const Expr &factor : factors)
        term = term * reader.getRanges().of(factor);
      sum = sum + term;
    }
    return Interval::ofWidth(widthOf(value)).contains(sum);
  }

  unsigned widthOf(Value value) const {
    return getWidth(value.getType(), indexWidth);
  }

  Result read(Value value) {
    value = reader.getActual(value);
    Result affine = ofAffine(reader.read(value));
    Operation *op = value.getDefiningOp();
    if (!op || ++numNodes > kMaxPolynomialNodes ||
        (affine && !ProductFinder{reader}.find(value)))
      return affine;
    Result result = compute(op);
    if (result && !result->isExact)
      result->isExact = fits(*result, value);
    return result ? result : affine;
  }

  Result compute(Operation *op) {
    if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
      return read(apply.getMap().getResult(0), apply.getMap().getNumDims(),
                  op->getOperands());
    StringRef name = getArithName(op);
    if (isSignedCast(name)) {
      Result source = read(op->getOperand(0));
      unsigned from = widthOf(op->getOperand(0)),
               to = widthOf(op->getResult(0));
      if (!source || (from < to && !source->isExact))
        return std::nullopt;
      source->isExact &= from <= to;
      return source;
    }
    if (name != "addi" && name != "subi" && name != "muli")
      return std::nullopt;
    Result lhs = read(op->getOperand(0)), rhs = read(op->getOperand(1));
    Result result = name == "muli" ? multiply(lhs, rhs)
                                   : add(lhs, rhs, name == "addi" ? 1 : -1);
    auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
    if (result)
      result->isExact &= flags && flags.hasNoSignedWrap();
    return result;
  }

  IndexReader &reader;
  unsigned indexWidth, numNodes = 0;
};

} // namespace

bool polyperfect::mayHaveProduct(AffineExpr expr, unsigned numDims,
                                 ValueRange operands,
                                 const IndexReader &reader) {
  return ProductFinder{reader}.find(expr, numDims, operands);
}

std::optional<Polynomial> polyperfect::readPolynomial(AffineExpr expr,
                                                      unsigned numDims,
                                                      ValueRange operands,
                                                      IndexReader &reader) {
  return PolynomialReader(reader).read(expr, numDims, operands);
}
