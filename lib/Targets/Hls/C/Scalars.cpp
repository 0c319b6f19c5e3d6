#include "Targets/Hls/C/Scalars.h"

#include "Analysis/Effects.h"
#include "Analysis/Ranges.h"
#include "Targets/Hls/C/Integers.h"
#include "Targets/Hls/C/Library.h"
#include "Targets/Hls/C/Sums.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace polyperfect::hls {

using MaybeExpression = std::optional<Expression>;

static Expression compareFloats(StringRef predicate, const Expression &a,
                                const Expression &b) {
  if (predicate == "true" || predicate == "false")
    return truth(predicate == "true");
  if (predicate == "une")
    return infix(a, "!=", b);
  if (predicate == "one" || predicate == "ueq") {
    Expression differ = call("islessgreater", {a, b}, CType::Bool);
    return predicate == "one" ? differ : negate(differ);
  }
  if (predicate == "uno" || predicate == "ord") {
    Expression unordered = call("isunordered", {a, b}, CType::Bool);
    return predicate == "uno" ? unordered : negate(unordered);
  }
  // An unordered comparison holds where the opposite one fails.
  bool isOrdered = predicate.front() == 'o';
  Expression test = infix(a,
                          llvm::StringSwitch<StringRef>(predicate.drop_front())
                              .Case("lt", isOrdered ? "<" : ">=")
                              .Case("le", isOrdered ? "<=" : ">")
                              .Case("gt", isOrdered ? ">" : "<=")
                              .Case("ge", isOrdered ? ">=" : "<")
                              .Default("=="),
                          b);
  return isOrdered ? test : negate(test);
}

static Expression compareIntegers(StringRef predicate, const Expression &a,
                                  const Expression &b, unsigned width) {
  if (predicate == "eq" || predicate == "ne")
    return compare(a, predicate == "eq" ? "==" : "!=", b);
  std::string symbol = predicate[1] == 'l' ? "<" : ">";
  symbol += predicate[2] == 'e' ? "=" : "";
  return predicate.front() == 's'
             ? compare(withSign(a), symbol, withSign(b))
             : compare(withoutSign(a, width), symbol, withoutSign(b, width));
}

static MaybeExpression translateInteger(StringRef name, const Expression &a,
                                        const Expression &b, unsigned width) {
  char symbol = llvm::StringSwitch<char>(name)
                    .Case("addi", '+')
                    .Case("subi", '-')
                    .Case("muli", '*')
                    .Case("andi", '&')
                    .Case("ori", '|')
                    .Case("xori", '^')
                    .Default(0);
  if (StringRef("&|^").contains(symbol))
    return bitwise(a, symbol, b, width);
  if (symbol)
    return wrapping(withSign(a), symbol, withSign(b), width);
  if (name == "shli")
    return wrap(shift(withSign(a), "<<", b, width), width);

  bool isUnsigned = name.consume_back("ui");
  if (!isUnsigned && !name.consume_back("si"))
    return std::nullopt;
  Expression left = isUnsigned ? withoutSign(a, width) : withSign(a);
  Expression right = isUnsigned ? withoutSign(b, width) : withSign(b);
  if (name == "shr")
    return wrap(shift(left, ">>", b, width), width);
  if (name == "min" || name == "max")
    return wrap(extremum(left, right, name == "max"), width);
  auto kind = llvm::StringSwitch<std::optional<Division>>(name)
                  .Case("div", Division::Truncated)
                  .Case("floordiv", Division::Floor)
                  .Case("ceildiv", Division::Ceiling)
                  .Case("rem", Division::Remainder)
                  .Default(std::nullopt);
  return kind ? MaybeExpression(wrap(divide(left, right, *kind), width))
              : std::nullopt;
}

static MaybeExpression translateCast(StringRef name, const Expression &value,
                                     unsigned from, CType type, unsigned to) {
  if (name == "index_cast" || name == "extsi")
    return wrap(withSign(value), to);
  if (name == "trunci")
    return wrap(value, to);
  if (name == "index_castui" || name == "extui")
    return wrap(to <= from ? value : withoutSign(value, from), to);
  if (name == "sitofp" || name == "uitofp")
    return castTo(type, name == "sitofp" ? withSign(value)
                                         : withoutSign(value, from));
  if (name == "extf" || name == "truncf")
    return castTo(type, value);
  if (name == "fptoui")
    return wrap(castTo(to <= 32 ? CType::Unsigned : CType::UnsignedLong, value),
                to);
  if (name == "fptosi") {
    Expression number = castTo(to <= 32 ? CType::Int : CType::Long, value);
    number.range = Interval::ofWidth(to <= 32 ? 32 : 64);
    return wrap(number, to);
  }
  if (name != "bitcast")
    return std::nullopt;
  if (value.isInteger() == (type < CType::Float))
    return value;
  if (value.isInteger())
    return call(getTypeName(type) + "_of_bits", value, type);
  return wrap(call("bits_of_" + getTypeName(value.type), value,
                   to == 32 ? CType::Unsigned : CType::UnsignedLong),
              to);
}

/// An operation whose first operand is a float.
static MaybeExpression translateFloat(StringRef name,
                                      ArrayRef<Expression> operands) {
  const Expression &x = operands.front();
  auto library = [&](StringRef function, ArrayRef<Expression> arguments) {
    return call(function + (x.type == CType::Float ? "f" : ""), arguments,
                x.type);
  };
  StringRef symbol = llvm::StringSwitch<StringRef>(name)
                         .Case("addf", "+")
                         .Case("subf", "-")
                         .Case("mulf", "*")
                         .Case("divf", "/")
                         .Default("");
  if (!symbol.empty())
    return infix(x, symbol, operands[1]);
  if (name == "negf")
    return prefix("-", x);
  if (name == "rsqrt")
    return infix(literal(1), "/", library("sqrt", x));
  if (name == "clampf")
    return library("maximum",
                   {library("minimum", {x, operands[2]}), operands[1]});
  if (llvm::is_contained({"isnan", "isinf", "isfinite", "isnormal"}, name))
    return infix(call(name, x, CType::Int), "!=", literal(0));
  StringRef function = llvm::StringSwitch<StringRef>(name)
                           .Case("absf", "fabs")
                           .Case("powf", "pow")
                           .Case("fpowi", "powi")
                           .Case("remf", "fmod")
                           .Case("roundeven", "nearbyint")
                           .Case("maxnumf", "fmax")
                           .Case("minnumf", "fmin")
                           .Case("maximumf", "maximum")
                           .Case("minimumf", "minimum")
                           .Default(isMathFunction(name) ? name : "");
  return function.empty() ? std::nullopt
                          : MaybeExpression(library(function, operands));
}

/// An operation of `math` on integers.
static MaybeExpression
translateBits(StringRef name, ArrayRef<Expression> operands, unsigned width) {
  Expression x = withSign(operands.front());
  if (name == "absi")
    return wrap(choose(compare(x, "<", literal(0)),
                       wrapping(literal(0), '-', x, std::max(width, 2U)), x),
                width);
  if (name == "ipowi")
    return wrap(call("ipow", {x, withSign(operands[1])}, CType::UnsignedLong),
                width);
  if (name != "ctlz" && name != "cttz" && name != "ctpop")
    return std::nullopt;
  Expression count = call(name, {x, literal(width)}, CType::Int);
  count.range = {0, width};
  return wrap(count, width);
}

static SmallVector<Expression, 1> translateExtended(StringRef name,
                                                    const Expression &a,
                                                    const Expression &b,
                                                    unsigned width) {
  bool isSum = name == "addui_extended", isSigned = name == "mulsi_extended";
  Expression low = wrapping(withSign(a), isSum ? '+' : '*', withSign(b), width);
  if (isSum)
    return {low, compareIntegers("ult", low, a, width)};
  auto read = [&](const Expression &value) {
    return isSigned ? withSign(value) : withoutSign(value, width);
  };
  return {low, wrap(call("mul_high",
                         {read(a), read(b), literal(width), truth(isSigned)},
                         CType::UnsignedLong),
                    width)};
}

static SmallVector<Expression, 1>
translateAffine(Operation *op, ArrayRef<Expression> operands, unsigned width) {
  SmallVector<Expression, 1> results;
  Interval index = Interval::ofWidth(width);
  if (AffineMap map = getComputedMap(op)) {
    for (AffineExpr expr : map.getResults()) {
      Expression next = Sum(expr, map.getNumDims(), operands).write(index);
      if (results.empty())
        results.push_back(next);
      else
        results[0] = extremum(results[0], next, isa<affine::AffineMaxOp>(op));
    }
    return results;
  }
  StringRef name = op->getName().stripDialect();
  if (name != "delinearize_index" && name != "linearize_index")
    return {};
  // MLIR 19 has the whole basis among the operands.
  auto fixed = op->getAttrOfType<DenseI64ArrayAttr>("static_basis");
  SmallVector<int64_t> sizes(operands.size() - 1, ShapedType::kDynamic);
  if (fixed)
    sizes.assign(fixed.asArrayRef().begin(), fixed.asArrayRef().end());
  auto takeSize = [&] {
    if (int64_t size = sizes.pop_back_val(); !ShapedType::isDynamic(size))
      return literal(size);
    Expression size = operands.back();
    operands = operands.drop_back();
    return size;
  };
  if (name == "delinearize_index") {
    results.resize(op->getNumResults());
    results[0] = operands.front();
    for (Expression &digit : llvm::reverse(llvm::drop_begin(results))) {
      Expression size = takeSize();
      digit = divide(results[0], size, Division::Modulo);
      results[0] = divide(results[0], size, Division::Floor);
    }
    return results;
  }
  ArrayRef<Expression> digits =
      operands.drop_back(llvm::count(sizes, ShapedType::kDynamic));
  Expression sum = digits.back(), stride = literal(1);
  for (const Expression &digit : llvm::reverse(digits.drop_back())) {
    stride = wrapping(takeSize(), '*', stride, width);
    sum = wrapping(wrapping(digit, '*', stride, width), '+', sum, width);
  }
  return {sum};
}

bool isUndefined(Operation *op) {
  return op && llvm::is_contained(
                   {"ub.poison", "llvm.mlir.poison", "llvm.mlir.undef"},
                   op->getName().getStringRef());
}

SmallVector<Expression, 1> translateScalar(Operation *op,
                                           ArrayRef<Expression> operands,
                                           unsigned indexWidth) {
  if (op->getNumResults() == 0)
    return {};
  auto [dialect, name] = op->getName().getStringRef().split('.');
  Type type = op->getResult(0).getType();
  if (dialect == "affine")
    return translateAffine(op, operands, indexWidth);
  if (operands.empty()) {
    if (isUndefined(op))
      return {zeroOf(type, indexWidth)};
    TypedAttr value;
    if (!matchPattern(op, m_Constant(&value)))
      return {};
    // The LLVM dialect may give a constant an attribute of another type.
    if (auto number = dyn_cast<IntegerAttr>(value);
        number && type.isIntOrIndex() && number.getType() != type)
      return {wrap(literal(value, 64), getWidth(type, indexWidth))};
    getTypeName(type, indexWidth);
    return {literal(value, indexWidth)};
  }
  if (dialect != "arith" && dialect != "index" && dialect != "math")
    return {};
  if (dialect == "index")
    name = name == "or" ? "ori" : name == "xor" ? "xori" : getArithName(op);

  const Expression &a = operands.front(), &b = operands.back();
  CType own = anyOf(type, indexWidth).type;
  unsigned width = getWidth(op->getOperand(0).getType(), indexWidth);
  if (auto test = dyn_cast<arith::CmpFOp>(op))
    return {compareFloats(stringifyEnum(test.getPredicate()), a, b)};
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return {compareIntegers(stringifyEnum(test.getPredicate()), a, b, width)};
  if (auto test = dyn_cast<index::CmpOp>(op))
    return {compareIntegers(stringifyEnum(test.getPred()), a, b, width)};
  if (name.ends_with("_extended"))
    return translateExtended(name, a, b, width);
  if (name == "sincos")
    return {*translateFloat("sin", a), *translateFloat("cos", a)};
  if (op->hasAttr("roundingmode"))
    throw Untranslatable{"a cast in C takes no rounding mode"};
  MaybeExpression result =
      translateCast(name, a, width, own, getWidth(type, indexWidth));
  if (!result)
    result = !a.isInteger()      ? translateFloat(name, operands)
             : dialect == "math" ? translateBits(name, operands, width)
                                 : translateInteger(name, a, b, width);
  if (!result)
    return {};
  return {*result};
}

} // namespace polyperfect::hls
