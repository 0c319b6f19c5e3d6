#include "Validate/Interpret/Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <cfloat>
#include <cmath>
#include <limits>

using namespace mlir;
using namespace polyperfect::validate;
using llvm::APInt;

/// The width of an integer type that a `Scalar` may have, or else 0.
static unsigned getIntegerWidth(Type type) {
  if (type.isIndex())
    return 64;
  auto integer = dyn_cast<IntegerType>(type);
  return integer && integer.getWidth() <= 128 ? integer.getWidth() : 0;
}

static bool isReal(Type type) { return type.isF32() || type.isF64(); }

static double toReal(Scalar scalar) {
  return llvm::bit_cast<double>(scalar.bits);
}

static bool isNumber(Scalar scalar) {
  return scalar.isKnown() || scalar.kind == Scalar::Kind::Inexact;
}

/// The least and the greatest value of a real.
static std::array<double, 2> getEnds(Scalar scalar) {
  return {toReal(scalar), scalar.isKnown()
                              ? toReal(scalar)
                              : llvm::bit_cast<double>(scalar.upperBits)};
}

static bool mayBeEqual(Scalar a, Scalar b) {
  return getEnds(a)[0] <= getEnds(b)[1] && getEnds(b)[0] <= getEnds(a)[1];
}

// Rounding a double result gives the exact f32 result of + - * / and sqrt.
static Scalar makeReal(Type type, double value) {
  if (!isReal(type))
    return {};
  if (std::isnan(value))
    value = std::numeric_limits<double>::quiet_NaN();
  if (type.isF32())
    value = static_cast<float>(value);
  return Scalar::known(llvm::bit_cast<int64_t>(value));
}

static APInt toInteger(Scalar scalar, Type type) {
  return APInt(64, scalar.bits).sextOrTrunc(getIntegerWidth(type));
}

Scalar polyperfect::validate::makeScalar(Type type, int64_t value) {
  if (unsigned width = getIntegerWidth(type))
    return Scalar::known(llvm::SignExtend64(value, std::min(width, 64U)));
  return makeReal(type, static_cast<double>(value));
}

/// A wide integer is known only if it would fit in 64 bits.
static Scalar makeInteger(Type type, const APInt &value) {
  if (getIntegerWidth(type) > 64 && !value.isSignedIntN(64))
    return {};
  return makeScalar(type, value.sextOrTrunc(64).getSExtValue());
}

uint64_t polyperfect::validate::mix(uint64_t seed, uint64_t value) {
  uint64_t hash = (seed * 0x9e3779b97f4a7c15U) + value + 1;
  for (int round = 0; round < 2; ++round)
    hash = (hash ^ (hash >> 31)) * 0xd6e8feb86659fd93U;
  return hash ^ (hash >> 32);
}

Scalar polyperfect::validate::makeArbitraryScalar(Type type, uint64_t seed,
                                                  bool small) {
  if (isReal(type))
    return makeReal(type, (static_cast<double>(seed % 100'000) / 40'000) -
                              (small ? -0.25 : 1.0));
  return makeScalar(type, static_cast<int64_t>(seed % (small ? 6 : 20'000)) -
                              (small ? 0 : 5'000));
}

Scalar polyperfect::validate::makeGarbage(Type type, uint64_t seed) {
  Scalar garbage = makeArbitraryScalar(type, seed, /*small=*/false);
  garbage.isGarbage = true;
  return garbage;
}

bool polyperfect::validate::contradicts(Scalar expected, Scalar actual) {
  if (!isNumber(expected) || expected.isGarbage)
    return false;
  if (!isNumber(actual))
    return actual.kind == Scalar::Kind::Poison;
  return expected.isKnown() && actual.isKnown() ? actual.bits != expected.bits
                                                : !mayBeEqual(expected, actual);
}

std::string polyperfect::validate::toString(Scalar scalar, Type type) {
  if (!isNumber(scalar) || scalar.isGarbage)
    return "undefined";
  if (type.isInteger(1))
    return scalar.bits ? "true" : "false";
  if (!isReal(type))
    return std::to_string(scalar.bits);
  std::string text;
  auto [least, most] = getEnds(scalar);
  llvm::raw_string_ostream(text)
      << (scalar.isKnown() ? "" : "about ")
      << llvm::format("%.*g", type.isF32() ? 9 : 17,
                      scalar.isKnown() ? least : (least / 2) + (most / 2));
  return text;
}

Scalar polyperfect::validate::evaluateConstant(Attribute value, Type type) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    if (getIntegerWidth(type))
      return makeInteger(type, integer.getValue());
  if (auto real = dyn_cast<FloatAttr>(value))
    return makeReal(type, real.getValueAsDouble());
  return {};
}

static bool isDivision(StringRef name) {
  return name.starts_with("arith.") && name.ends_with("i") &&
         (name.contains("div") || name.contains("rem"));
}

/// Whether the operands break the promise of `nsw`, `nuw`, `exact` or `nneg`.
static bool breaksPromise(Operation *op, StringRef name, Type type,
                          const APInt &a, const APInt &b) {
  if (op->getAttr("isExact") && isDivision(name))
    return !(name.ends_with("ui") ? a.urem(b) : a.srem(b)).isZero();
  if (op->getAttr("isExact"))
    return b.ugt(a.countr_zero());
  if (op->getAttr("nonNeg"))
    return a.isNegative();
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (!flags)
    return false;
  auto overflows = [&](bool isSigned) {
    // Nothing overflows at this width.
    unsigned width = 2 * a.getBitWidth() + 1;
    APInt x = isSigned ? a.sext(width) : a.zext(width),
          y = isSigned ? b.sext(width) : b.zext(width);
    APInt exact = llvm::StringSwitch<APInt>(name)
                      .Case("arith.addi", x + y)
                      .Case("arith.subi", x - y)
                      .Case("arith.muli", x * y)
                      .Case("arith.shli", x.shl(y))
                      .Default(x);
    return isSigned ? !exact.isSignedIntN(getIntegerWidth(type))
                    : !exact.isIntN(getIntegerWidth(type));
  };
  return (flags.hasNoSignedWrap() && overflows(true)) ||
         (flags.hasNoUnsignedWrap() && overflows(false));
}

static Scalar evaluateDivision(StringRef name, Type type, const APInt &a,
                               const APInt &b) {
  using llvm::APIntOps::RoundingSDiv, llvm::APIntOps::RoundingUDiv;
  APInt result =
      llvm::StringSwitch<APInt>(name)
          .Case("arith.divui", a.udiv(b))
          .Case("arith.remui", a.urem(b))
          .Case("arith.remsi", a.srem(b))
          .Case("arith.ceildivui", RoundingUDiv(a, b, APInt::Rounding::UP))
          .Case("arith.ceildivsi", RoundingSDiv(a, b, APInt::Rounding::UP))
          .Case("arith.floordivsi", RoundingSDiv(a, b, APInt::Rounding::DOWN))
          .Default(a.sdiv(b));
  return makeInteger(type, result);
}

static Scalar evaluateIntegers(Operation *op, StringRef name, Type type,
                               const APInt &a, const APInt &b) {
  auto wrap = [&](const APInt &value) { return makeInteger(type, value); };
  if (name == "arith.addi")
    return wrap(a + b);
  if (name == "arith.subi")
    return wrap(a - b);
  if (name == "arith.muli")
    return wrap(a * b);
  if (name == "arith.andi")
    return wrap(a & b);
  if (name == "arith.ori")
    return wrap(a | b);
  if (name == "arith.xori")
    return wrap(a ^ b);
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return makeScalar(type,
                      arith::applyCmpPredicate(compare.getPredicate(), a, b));
  if (name == "arith.index_cast" || name == "arith.extsi" ||
      name == "arith.trunci")
    return wrap(a);
  if (name == "arith.index_castui" || name == "arith.extui")
    return wrap(a.zext(a.getBitWidth() + 1));
  // By way of a double, an f32 would be rounded twice.
  if ((name == "arith.sitofp" || name == "arith.uitofp") && isReal(type)) {
    llvm::APFloat real(cast<FloatType>(type).getFloatSemantics());
    real.convertFromAPInt(a, name == "arith.sitofp",
                          llvm::RoundingMode::NearestTiesToEven);
    return makeReal(type, real.convertToDouble());
  }
  if (name.starts_with("arith.sh") && b.uge(a.getBitWidth()))
    return Scalar::poison();
  return llvm::StringSwitch<Scalar>(name)
      .Case("arith.shli", wrap(a.shl(b)))
      .Case("arith.shrui", wrap(a.lshr(b)))
      .Case("arith.shrsi", wrap(a.ashr(b)))
      .Case("arith.minsi", wrap(llvm::APIntOps::smin(a, b)))
      .Case("arith.maxsi", wrap(llvm::APIntOps::smax(a, b)))
      .Case("arith.minui", wrap(llvm::APIntOps::umin(a, b)))
      .Case("arith.maxui", wrap(llvm::APIntOps::umax(a, b)))
      .Default({});
}

static Scalar evaluateReals(Operation *op, StringRef name, double a, double b) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  // Such flags let a correct compiler change the result.
  if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op))
    if (auto flags = fast.getFastMathFlagsAttr();
        flags && flags.getValue() != arith::FastMathFlags::none)
      return {};
  if (name == "arith.addf")
    return makeReal(type, a + b);
  if (name == "arith.subf")
    return makeReal(type, a - b);
  if (name == "arith.mulf")
    return makeReal(type, a * b);
  if (name == "arith.divf")
    return makeReal(type, a / b);
  if (name == "arith.negf")
    return makeReal(type, -a);
  llvm::APFloat x(a), y(b);
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return makeScalar(type,
                      arith::applyCmpPredicate(compare.getPredicate(), x, y));
  if (name == "arith.fptosi" && std::abs(a) < 0x1p62 && getIntegerWidth(type))
    return llvm::isIntN(getIntegerWidth(type), static_cast<int64_t>(a))
               ? makeScalar(type, static_cast<int64_t>(a))
               : Scalar::poison();
  auto result = llvm::StringSwitch<std::optional<double>>(name)
                    .Case("arith.extf", a)
                    .Case("arith.maximumf", maximum(x, y).convertToDouble())
                    .Case("arith.minimumf", minimum(x, y).convertToDouble())
                    .Case("math.absf", std::abs(a))
                    .Case("math.sqrt", std::sqrt(a))
                    .Case("math.exp", std::exp(a))
                    .Case("math.log", std::log(a))
                    .Case("math.powf", std::pow(a, b))
                    .Default(std::nullopt);
  return result ? makeReal(type, *result) : Scalar();
}

/// Away from zero, each operation is monotonic in each operand. So its values
/// at the ends of the operands' intervals enclose the result.
static Scalar encloseReals(Operation *op, StringRef name, Scalar a, Scalar b) {
  // No library or folder is off by more units in the last place.
  constexpr double kMaxError = 4;
  bool isInexact =
      name == "math.exp" || name == "math.log" || name == "math.powf";
  if (a.isKnown() && b.isKnown() && !isInexact)
    return evaluateReals(op, name, toReal(a), toReal(b));
  auto mayBeZero = [](Scalar x) {
    return !x.isKnown() && mayBeEqual(x, Scalar::known(0));
  };
  if ((isa<arith::CmpFOp>(op) && mayBeEqual(a, b)) ||
      ((name == "arith.divf" || name == "math.absf") && mayBeZero(b)) ||
      (name == "math.powf" && (mayBeZero(a) || toReal(a) < 0)))
    return {};
  Type type = getElementTypeOrSelf(op->getResult(0));
  SmallVector<double, 4> corners;
  std::optional<Scalar> integer;
  for (double x : getEnds(a)) {
    for (double y : getEnds(b)) {
      Scalar corner = evaluateReals(op, name, x, y);
      if (!corner.isKnown() || (integer && integer->bits != corner.bits) ||
          (isReal(type) && !std::isfinite(toReal(corner))))
        return {};
      if (isReal(type))
        corners.push_back(toReal(corner));
      else
        integer = corner;
    }
  }
  if (integer)
    return *integer;
  double least = *llvm::min_element(corners),
         most = *llvm::max_element(corners);
  // The second term is for a result that is subnormal, or flushed to zero.
  auto getError = [&](double end) {
    if (!isInexact)
      return 0.0;
    return type.isF32() ? (kMaxError * FLT_EPSILON * std::abs(end)) + FLT_MIN
                        : (kMaxError * DBL_EPSILON * std::abs(end)) + DBL_MIN;
  };
  return {Scalar::Kind::Inexact,
          llvm::bit_cast<int64_t>(least - getError(least)),
          llvm::bit_cast<int64_t>(most + getError(most))};
}

static std::optional<Scalar>
evaluateAsGiven(Operation *op, ArrayRef<Scalar> operands, unsigned indexWidth) {
  StringRef name = op->getName().getStringRef();
  auto resolve = [&](Type type) -> Type {
    return type.isIndex() && indexWidth != 64
               ? IntegerType::get(op->getContext(), indexWidth)
               : type;
  };
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return evaluateConstant(constant.getValue(), resolve(constant.getType()));
  if (name == "ub.poison")
    return Scalar::poison();
  if (name == "llvm.mlir.undef")
    return makeGarbage(op->getResult(0).getType(), 0);
  if (operands.empty() || op->getNumResults() != 1)
    return Scalar();
  Scalar a = operands.front(), b = operands.back();
  if (isa<arith::SelectOp>(op))
    return a.isKnown() ? operands[a.bits ? 1 : 2] : a;

  bool divides = isDivision(name);
  if (divides &&
      (b.kind == Scalar::Kind::Poison || (b.isKnown() && b.bits == 0)))
    return std::nullopt;
  Type type = getElementTypeOrSelf(op->getOperand(0));
  if (operands.size() > 2 ||
      type != getElementTypeOrSelf(op->getOperands().back()) ||
      !(name.starts_with("arith.") || name.starts_with("math.")))
    return Scalar();
  if (!isNumber(a) || !isNumber(b))
    return isNumber(a) ? b : a;
  if (isReal(type))
    return encloseReals(op, name, a, b);
  Type result = resolve(getElementTypeOrSelf(op->getResult(0)));
  if (!getIntegerWidth(type))
    return Scalar();
  APInt x = toInteger(a, resolve(type)), y = toInteger(b, resolve(type));
  if (divides && name.ends_with("si") && x.isMinSignedValue() && y.isAllOnes())
    return std::nullopt;
  if (breaksPromise(op, name, result, x, y))
    return Scalar::poison();
  return divides ? evaluateDivision(name, result, x, y)
                 : evaluateIntegers(op, name, result, x, y);
}

std::optional<Scalar> polyperfect::validate::evaluate(Operation *op,
                                                      ArrayRef<Scalar> operands,
                                                      unsigned indexWidth) {
  std::optional<Scalar> result = evaluateAsGiven(op, operands, indexWidth);
  if (result)
    for (Scalar operand :
         isa<arith::SelectOp>(op) ? operands.take_front() : operands)
      result->isGarbage |= operand.isGarbage;
  return result;
}
