#include "Targets/Hls/C/Integers.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace polyperfect::hls {

bool fitsInt(const Interval &range) {
  return Interval{INT32_MIN, INT32_MAX}.contains(range);
}

bool fitsLong(const Interval &range) {
  return Interval{INT64_MIN, INT64_MAX}.contains(range);
}

static bool hasSign(const Expression &value) {
  return value.type <= CType::Long;
}

static Expression within(Expression value, const Interval &range) {
  value.range = range;
  return value;
}

static Expression widen(const Expression &value) {
  return value.type == CType::Long
             ? value
             : within(castTo(CType::Long, value), value.range);
}

/// `value` modulo the size of the unsigned `type`.
static Expression toUnsigned(const Expression &value, CType type) {
  Interval all = Interval::ofWidth(type == CType::Unsigned ? 32 : 64, true);
  return within(value.type == type ? value
                : value.unwrapped && value.unwrapped->type == type
                    ? *value.unwrapped
                    : castTo(type, value),
                all.contains(value.range) ? value.range : all);
}

/// The same beside an operand of that type, where C converts by itself.
static Expression besideUnsigned(const Expression &value, CType type) {
  bool converts = value.type == CType::Int ||
                  (value.type == CType::Long && type == CType::UnsignedLong);
  return converts && !value.unwrapped ? value : toUnsigned(value, type);
}

Expression exactly(const Expression &left, StringRef symbol,
                   const Expression &right, const Interval &range) {
  if (left.isLiteral() && right.isLiteral() && range.least == range.greatest)
    return literal(int64_t(range.least));
  if (fitsInt(range) || left.type == CType::Long || right.type == CType::Long)
    return within(infix(left, symbol, right), range);
  return within(left.isLiteral() ? infix(left, symbol, widen(right))
                                 : infix(widen(left), symbol, right),
                range);
}

/// `width` is less than 64.
static Expression lowBits(const Expression &value, unsigned width) {
  Interval range = Interval::ofWidth(width, true);
  Expression mask = literal(int64_t(range.greatest));
  if (width > 4)
    mask.text = "0x" + llvm::utohexstr(uint64_t(range.greatest), true);
  // A hexadecimal literal of 32 bits would have no sign.
  if (width == 32)
    mask = literal(int64_t(range.greatest));
  Expression low = infix(value, "&", mask);
  return within(hasSign(low) ? low : castTo(mask.type, low), range);
}

Expression wrap(const Expression &value, unsigned width) {
  if (value.isLiteral()) {
    int64_t number = llvm::SignExtend64(uint64_t(value.range.least), width);
    return width == 1 ? truth(number != 0) : literal(number);
  }
  if (width == 1)
    return value.type == CType::Bool
               ? value
               : infix(lowBits(value, 1), "!=", literal(0));
  Interval all = Interval::ofWidth(width);
  bool fits = all.contains(value.range);
  if (fits && hasSign(value))
    return value.type == CType::Bool
               ? within(castTo(CType::Int, value), value.range)
               : value;
  if (fits || width == 32 || width == 64) {
    Expression cast = castTo(width <= 32 ? CType::Int : CType::Long, value);
    if (value.type == (width <= 32 ? CType::Unsigned : CType::UnsignedLong))
      cast.unwrapped = std::make_shared<Expression>(value);
    return within(cast, fits ? value.range : all);
  }
  if (width == 8 || width == 16) {
    Expression cast = prefix(width == 8 ? "(int8_t)" : "(int16_t)", value);
    cast.type = CType::Int;
    return within(cast, all);
  }
  Expression sign = literal(int64_t(-all.least));
  return within(infix(infix(lowBits(value, width), "^", sign), "-", sign), all);
}

Expression withSign(const Expression &value) {
  return value.type == CType::Bool ? choose(value, literal(-1), literal(0))
                                   : value;
}

Expression withoutSign(const Expression &value, unsigned width) {
  if (value.type == CType::Bool)
    return wrap(value, 32);
  if (value.range.least >= 0)
    return value;
  if (value.isLiteral() && width < 64)
    return literal(int64_t(value.range.least + (Interval::End(1) << width)));
  if (width == 32 || width == 64)
    return toUnsigned(value,
                      width == 32 ? CType::Unsigned : CType::UnsignedLong);
  return lowBits(value, width);
}

Expression wrapping(const Expression &left, char symbol,
                    const Expression &right, unsigned width) {
  if (right.is(symbol == '*'))
    return wrap(left, width);
  if (symbol != '-' && left.is(symbol == '*'))
    return wrap(right, width);
  if (symbol == '+' && right.isLiteral() && right.range.least < 0 &&
      right.range.least > INT32_MIN)
    return wrapping(left, '-', literal(int64_t(-right.range.least)), width);
  if (symbol == '*' && left.isLiteral() && right.isLiteral())
    return wrap(literal(int64_t(uint64_t(left.range.least) *
                                uint64_t(right.range.least))),
                width);
  Interval range = symbol == '*'   ? left.range * right.range
                   : symbol == '+' ? left.range + right.range
                                   : left.range + right.range * -1;
  if (range.least == range.greatest)
    return wrap(literal(int64_t(range.least)), width);
  StringRef text(&symbol, 1);
  if (width <= 32 ? fitsInt(range) : fitsLong(range))
    return wrap(exactly(left, text, right, range), width);
  CType type = width <= 32 ? CType::Unsigned : CType::UnsignedLong;
  return wrap(infix(toUnsigned(left, type), text, besideUnsigned(right, type)),
              width);
}

Expression bitwise(const Expression &left, char symbol, const Expression &right,
                   unsigned width) {
  if (width == 1 && symbol == '^')
    return right.is(1) ? negate(left) : compare(left, "!=", right);
  if (width == 1)
    return symbol == '&' ? both(left, right) : either(left, right);
  if (left.isLiteral() && right.isLiteral()) {
    auto a = int64_t(left.range.least), b = int64_t(right.range.least);
    return literal(symbol == '&' ? a & b : symbol == '|' ? a | b : a ^ b);
  }
  // Copies of the sign stay copies of the sign.
  Interval all = left.range | right.range;
  unsigned bits =
      llvm::bit_width(uint64_t(std::max(all.greatest, -all.least - 1)));
  Interval range = Interval::ofWidth(bits + 1);
  range.least = all.least >= 0 ? 0 : range.least;
  for (const Expression *mask : {&left, &right})
    if (symbol == '&' && mask->range.least >= 0)
      range = range & Interval{0, mask->range.greatest};
  return within(infix(left, StringRef(&symbol, 1), right), range);
}

Expression shift(const Expression &number, StringRef symbol,
                 const Expression &amount, unsigned width) {
  // Too long a shift is poison in MLIR, but undefined in C.
  Expression count = withoutSign(amount, width);
  if (count.range.greatest >= width)
    count =
        count.isLiteral() ? literal(0) : lowBits(amount, width <= 32 ? 5 : 6);
  auto power = [](Interval::End bits) { return Interval::End(1) << int(bits); };
  Interval factor{power(count.range.least), power(count.range.greatest)};
  bool isLong = count.range.greatest >= 32;
  if (symbol == "<<") {
    Interval range = number.range * factor;
    if (number.range.least >= 0 && fitsLong(range) &&
        (width > 32 || fitsInt(range)))
      return within(infix(fitsInt(range) && !isLong ? number : widen(number),
                          symbol, count),
                    range);
    return infix(
        toUnsigned(number, width <= 32 ? CType::Unsigned : CType::UnsignedLong),
        symbol, count);
  }
  auto down = [&](Interval::End bits) {
    return Interval{number.range.least >> int(bits),
                    number.range.greatest >> int(bits)};
  };
  return within(
      infix(isLong && hasSign(number) ? widen(number) : number, symbol, count),
      down(count.range.least) | down(count.range.greatest));
}

/// Two numbers in types that C compares and divides without a surprise.
static std::pair<Expression, Expression> unify(const Expression &left,
                                               const Expression &right) {
  if (hasSign(left) && hasSign(right))
    return {left, right};
  CType type = std::max(left.type, right.type);
  auto convert = [&](const Expression &value) {
    return value.isLiteral() ? value : toUnsigned(value, type);
  };
  return {convert(left), convert(right)};
}

Expression compare(const Expression &left, StringRef symbol,
                   const Expression &right) {
  Interval gap =
      left.text == right.text ? Interval{0, 0} : left.range + right.range * -1;
  bool isUnequal = symbol == "!=";
  bool canHold = false, canFail = false;
  auto consider = [&](bool isPossible, bool holds) {
    (holds ? canHold : canFail) |= isPossible;
  };
  consider(gap.least < 0, symbol.front() == '<' || isUnequal);
  consider(gap.contains({0, 0}), symbol.back() == '=' && !isUnequal);
  consider(gap.greatest > 0, symbol.front() == '>' || isUnequal);
  if (!canHold || !canFail)
    return truth(canHold);
  // `j <= 0` is `j == 0` for a counter that starts there.
  if ((symbol == "<=" && gap.least == 0) ||
      (symbol == ">=" && gap.greatest == 0))
    symbol = "==";
  auto [first, second] = unify(left, right);
  return infix(first, symbol, second);
}

Expression extremum(const Expression &left, const Expression &right,
                    bool isMax) {
  Expression test = compare(left, isMax ? ">=" : "<=", right);
  if (test.isLiteral())
    return choose(test, left, right);
  if (compare(left, isMax ? "<=" : ">=", right).is(1))
    return right;
  Interval range =
      isMax ? left.range.max(right.range) : left.range.min(right.range);
  Interval all = left.range | right.range;
  CType type = fitsInt(all)    ? CType::Int
               : fitsLong(all) ? CType::Long
                               : CType::UnsignedLong;
  StringRef initial = type == CType::Int    ? "i"
                      : type == CType::Long ? "l"
                                            : "u";
  return within(call(initial + (isMax ? "max" : "min"), {left, right}, type),
                range);
}

Expression divide(const Expression &left, const Expression &right,
                  Division kind) {
  bool isRest = kind == Division::Remainder || kind == Division::Modulo;
  // No run gets to a division by zero.
  if (right.is(0) || (isRest && right.is(1)))
    return literal(0);
  if (right.is(1))
    return left;
  auto magnitude = [](const Interval &range) {
    return std::max(-range.least, range.greatest);
  };
  bool isNatural = left.range.least >= 0 && right.range.least >= 0;
  Interval::End most = magnitude(left.range);
  Interval range{isNatural ? 0 : -most, most};
  if (isRest) {
    most = std::max<Interval::End>(magnitude(right.range) - 1, 0);
    range = {left.range.least >= 0 || kind == Division::Modulo ? 0 : -most,
             most};
  } else if (right.isLiteral() && right.range.least > 0) {
    range = left.range.floorDiv(int64_t(right.range.least));
    if (kind == Division::Ceiling ||
        (kind == Division::Truncated && !isNatural))
      range =
          range | (left.range * -1).floorDiv(int64_t(right.range.least)) * -1;
  }
  if (range.least == range.greatest)
    return literal(int64_t(range.least));

  auto [first, second] = unify(left, right);
  bool isSigned = hasSign(first) && hasSign(second);
  // The one quotient that does not fit is undefined in MLIR too.
  if (isSigned)
    range = range & Interval::ofWidth(64);
  if (kind == Division::Ceiling)
    return within(isSigned
                      ? call("ceil_div", {first, second}, CType::Long)
                      : call("ceil_udiv", {first, second}, CType::UnsignedLong),
                  range);
  if (!isNatural && (kind == Division::Floor || kind == Division::Modulo))
    return within(
        call(isRest ? "floor_mod" : "floor_div", {first, second}, CType::Long),
        range);
  if (first.range.contains({INT32_MIN, INT32_MIN}) &&
      second.range.contains({-1, -1}))
    first = widen(first);
  return within(infix(first, isRest ? "%" : "/", second), range);
}

} // namespace polyperfect::hls
