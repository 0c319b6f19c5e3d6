#include "Targets/Hls/C/Expression.h"

#include "Analysis/Ranges.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ScopedPrinter.h"

#include <charconv>

using namespace mlir;

namespace polyperfect::hls {

void Expression::include(const Expression &part) {
  for (Variable variable : part.reads)
    if (!llvm::is_contained(reads, variable))
      reads.push_back(variable);
  readsMemory |= part.readsMemory;
}

StringRef getTypeName(Type type, unsigned indexWidth) {
  if (type.isF32() || type.isF64())
    return type.isF32() ? "float" : "double";
  unsigned width = type.isIntOrIndex() ? getWidth(type, indexWidth) : 0;
  if (width == 0 || width > 64)
    throw Untranslatable{(isa<MemRefType>(type) ? "no array of C can hold a "
                                                : "C has no type for ") +
                         llvm::to_string(type) +
                         (isa<TensorType>(type) ? "; bufferize first" : "")};
  static constexpr StringLiteral kNames[2][4] = {
      {"int8_t", "int16_t", "int", "int64_t"},
      {"uint8_t", "uint16_t", "unsigned", "uint64_t"}};
  if (width == 1)
    return "bool";
  return kNames[type.isUnsignedInteger()]
               [llvm::Log2_32_Ceil(std::max(width, 8U)) - 3];
}

StringRef getTypeName(CType type) {
  static constexpr StringLiteral kNames[] = {
      "bool", "int", "int64_t", "unsigned", "uint64_t", "float", "double"};
  return kNames[unsigned(type)];
}

Expression anyOf(Type type, unsigned indexWidth) {
  Expression any;
  any.type = llvm::StringSwitch<CType>(getTypeName(type, indexWidth))
                 .Case("bool", CType::Bool)
                 .Case("int64_t", CType::Long)
                 .Case("unsigned", CType::Unsigned)
                 .Case("uint64_t", CType::UnsignedLong)
                 .Case("float", CType::Float)
                 .Case("double", CType::Double)
                 .Default(CType::Int);
  if (any.isInteger())
    any.range =
        Interval::ofWidth(getWidth(type, indexWidth),
                          any.type == CType::Bool || type.isUnsignedInteger());
  return any;
}

Expression literal(int64_t value) {
  // C has no negative literals, so the least of each type needs care.
  return {value == INT64_MIN ? "INT64_MIN" : std::to_string(value),
          -INT32_MAX <= value && value <= INT32_MAX ? CType::Int : CType::Long,
          Precedence::Atom,
          {value, value}};
}

Expression truth(bool value) {
  return {
      value ? "true" : "false", CType::Bool, Precedence::Atom, {value, value}};
}

static Expression floatLiteral(const APFloat &value, CType type) {
  bool isFloat = type == CType::Float;
  if (value.isNaN())
    return {(isFloat ? "float_of_bits(0x" : "double_of_bits(0x") +
                llvm::utohexstr(value.bitcastToAPInt().getZExtValue()) + "u)",
            type};
  if (value.isInfinity()) {
    Expression infinity{value.isNegative() ? "-INFINITY" : "INFINITY",
                        CType::Float};
    return isFloat ? infinity : castTo(type, infinity);
  }
  // The shortest digits that give the same bits.
  char digits[32];
  auto write = [&](auto number) {
    return std::string(digits,
                       std::to_chars(digits, std::end(digits), number).ptr);
  };
  std::string text =
      isFloat ? write(value.convertToFloat()) : write(value.convertToDouble());
  if (text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return {isFloat ? text + "f" : text, type};
}

Expression literal(TypedAttr value, unsigned indexWidth) {
  Type type = value.getType();
  CType own = anyOf(type, indexWidth).type;
  if (auto number = dyn_cast<FloatAttr>(value))
    return floatLiteral(number.getValue(), own);
  auto number = dyn_cast<IntegerAttr>(value);
  if (!number)
    throw Untranslatable{"C has no literal for " + llvm::to_string(value)};
  APInt bits = number.getValue().sextOrTrunc(getWidth(type, indexWidth));
  if (own == CType::Bool)
    return truth(!bits.isZero());
  if (!type.isUnsignedInteger())
    return literal(bits.getSExtValue());
  uint64_t natural = bits.getZExtValue();
  return {
      std::to_string(natural) + "u", own, Precedence::Atom, {natural, natural}};
}

Expression zeroOf(Type type, unsigned indexWidth) {
  CType own = anyOf(type, indexWidth).type;
  if (isa<FloatType>(type))
    return {own == CType::Float ? "0.0f" : "0.0", own};
  return own == CType::Bool ? truth(false) : literal(0);
}

std::string bind(const Expression &operand, Precedence loosest) {
  return operand.precedence > loosest ? "(" + operand.text + ")" : operand.text;
}

static Expression compose(std::string text, CType type, Precedence precedence,
                          std::initializer_list<const Expression *> parts) {
  Expression whole{std::move(text), type, precedence};
  if (type == CType::Bool)
    whole.range = {0, 1};
  for (const Expression *part : parts)
    whole.include(*part);
  return whole;
}

Expression prefix(StringRef symbol, const Expression &operand) {
  // Two minus signs in a row would be a decrement.
  std::string text = operand.text.front() == '-'
                         ? "(" + operand.text + ")"
                         : bind(operand, Precedence::Unary);
  return compose(symbol.str() + text, operand.type, Precedence::Unary,
                 {&operand});
}

/// By the usual arithmetic conversions.
static CType commonType(CType a, CType b) {
  if (std::min(a, b) == CType::Long && std::max(a, b) == CType::Unsigned)
    return CType::Long;
  return std::max(a, b);
}

Expression infix(const Expression &left, StringRef symbol,
                 const Expression &right) {
  using P = Precedence;
  P own = symbol == "&&"                      ? P::And
          : symbol == "||"                    ? P::Or
          : symbol == "<<" || symbol == ">>"  ? P::Bitwise
          : StringRef("*/%").contains(symbol) ? P::Product
          : StringRef("+-").contains(symbol)  ? P::Sum
          : StringRef("&|^").contains(symbol) ? P::Bitwise
                                              : P::Relation;
  // Compilers ask for parentheses where readers often err.
  auto side = [&](const Expression &operand, bool isLeft) {
    if (own == P::Relation && operand.text.front() == '!')
      return "(" + operand.text + ")";
    if (operand.precedence == own &&
        (own >= P::And || (isLeft && own <= P::Sum)))
      return operand.text;
    return bind(operand, own >= P::And        ? P::Relation
                         : own == P::Relation ? P::Sum
                         : own == P::Sum      ? P::Product
                                              : P::Unary);
  };
  CType type = own >= P::Relation ? CType::Bool
               : symbol == "<<" || symbol == ">>"
                   ? left.type
                   : commonType(left.type, right.type);
  std::string first = side(left, true);
  Expression whole =
      compose(first + " " + symbol.str() + " " + side(right, false), type, own,
              {&left, &right});
  whole.leftSize = own <= P::Sum || (own == P::Relation && left.isInteger())
                       ? first.size()
                       : 0;
  return whole;
}

Expression call(const Twine &name, ArrayRef<Expression> arguments,
                CType result) {
  Expression whole = compose(name.str() + "(", result, Precedence::Postfix, {});
  for (const Expression &argument : arguments) {
    whole.text += (&argument == arguments.begin() ? "" : ", ") + argument.text;
    whole.include(argument);
  }
  whole.text += ")";
  return whole;
}

Expression castTo(CType type, const Expression &operand) {
  return compose("(" + getTypeName(type).str() + ")" +
                     bind(operand, Precedence::Unary),
                 type, Precedence::Unary, {&operand});
}

Expression negate(const Expression &test) {
  if (test.isLiteral())
    return truth(test.is(0));
  if (test.precedence != Precedence::Relation || test.leftSize == 0)
    return prefix("!", test);
  StringRef symbol =
      StringRef(test.text).substr(test.leftSize + 1).split(' ').first;
  Expression opposite = test;
  opposite.text.replace(test.leftSize + 1, symbol.size(),
                        llvm::StringSwitch<const char *>(symbol)
                            .Case("<", ">=")
                            .Case("<=", ">")
                            .Case(">", "<=")
                            .Case(">=", "<")
                            .Case("==", "!=")
                            .Default("=="));
  return opposite;
}

Expression both(const Expression &left, const Expression &right) {
  if (left.is(0) || right.is(1) || left.text == right.text)
    return left;
  return left.is(1) || right.is(0) ? right : infix(left, "&&", right);
}

Expression either(const Expression &left, const Expression &right) {
  if (left.is(1) || right.is(0) || left.text == right.text)
    return left;
  return left.is(0) || right.is(1) ? right : infix(left, "||", right);
}

Expression choose(const Expression &test, const Expression &ifTrue,
                  const Expression &ifFalse) {
  if (test.isLiteral() || ifTrue.text == ifFalse.text)
    return test.is(0) ? ifFalse : ifTrue;
  if (ifTrue.type == CType::Bool && ifFalse.isLiteral())
    return ifFalse.is(0) ? both(test, ifTrue) : either(negate(test), ifTrue);
  if (ifTrue.type == CType::Bool && ifTrue.isLiteral())
    return ifTrue.is(0) ? both(negate(test), ifFalse) : either(test, ifFalse);
  Expression whole =
      compose(bind(test, Precedence::Or) + " ? " +
                  bind(ifTrue, Precedence::Or) + " : " + ifFalse.text,
              commonType(ifTrue.type, ifFalse.type), Precedence::Choice,
              {&test, &ifTrue, &ifFalse});
  whole.range = ifTrue.range | ifFalse.range;
  whole.pointee = ifTrue.pointee;
  return whole;
}

} // namespace polyperfect::hls
