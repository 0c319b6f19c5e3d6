#include "Validate/Interpret/Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace polyperfect::validate;
using llvm::APInt;

/// The width of an integer type that fits a `Scalar`, or else 0.
static unsigned getIntegerWidth(Type type) {
  if (type.isIndex())
    return 64;
  auto integer = dyn_cast<IntegerType>(type);
  return integer && integer.getWidth() <= 64 ? integer.getWidth() : 0;
}

static bool isReal(Type type) { return type.isF32() || type.isF64(); }

static double toReal(Scalar scalar) {
  return llvm::bit_cast<double>(scalar.bits);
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
  return APInt(64, scalar.bits).trunc(getIntegerWidth(type));
}

Scalar polyperfect::validate::makeScalar(Type type, int64_t value) {
  if (unsigned width = getIntegerWidth(type))
    return Scalar::known(llvm::SignExtend64(value, width));
  return makeReal(type, static_cast<double>(value));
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

bool polyperfect::validate::contradicts(Scalar expected, Scalar actual) {
  return expected.isKnown() && actual.kind != Scalar::Kind::Unknown &&
         (!actual.isKnown() || actual.bits != expected.bits);
}

std::string polyperfect::validate::toString(Scalar scalar, Type type) {
  if (!scalar.isKnown())
    return "undefined";
  if (type.isInteger(1))
    return scalar.bits ? "true" : "false";
  if (!isReal(type))
    return std::to_string(scalar.bits);
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%.*g", type.isF32() ? 9 : 17, toReal(scalar));
  return text;
}

static Scalar evaluateConstant(Attribute value, Type type) {
  if (auto integer = dyn_cast<IntegerAttr>(value))
    if (getIntegerWidth(type))
      return makeScalar(type, integer.getValue().getSExtValue());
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
  return makeScalar(type, result.getSExtValue());
}

static Scalar evaluateIntegers(Operation *op, StringRef name, Type type,
                               const APInt &a, const APInt &b) {
  auto wrap = [&](const APInt &value) {
    return makeScalar(type, value.getSExtValue());
  };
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
      name == "arith.trunci" || name == "arith.sitofp")
    return wrap(a);
  if (name == "arith.index_castui" || name == "arith.extui")
    return makeScalar(type, static_cast<int64_t>(a.getZExtValue()));
  if (name == "arith.uitofp")
    return makeReal(type, static_cast<double>(a.getZExtValue()));
  if (name.starts_with("arith.sh") && b.uge(a.getBitWidth()))
    return Scalar::undefined();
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
  Type type = op->getResult(0).getType();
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
               : Scalar::undefined();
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

std::optional<Scalar> polyperfect::validate::evaluate(Operation *op,
                                                      ArrayRef<Scalar> operands,
                                                      unsigned indexWidth) {
  StringRef name = op->getName().getStringRef();
  auto resolve = [&](Type type) -> Type {
    return type.isIndex() && indexWidth != 64
               ? IntegerType::get(op->getContext(), indexWidth)
               : type;
  };
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return evaluateConstant(constant.getValue(), resolve(constant.getType()));
  if (name == "ub.poison" || name == "llvm.mlir.undef")
    return Scalar::undefined();
  if (operands.empty() || op->getNumResults() != 1)
    return Scalar();
  Scalar a = operands.front(), b = operands.back();
  if (isa<arith::SelectOp>(op))
    return a.isKnown() ? operands[a.bits ? 1 : 2] : a;

  bool divides = isDivision(name);
  if (divides &&
      (b.kind == Scalar::Kind::Undefined || (b.isKnown() && b.bits == 0)))
    return std::nullopt;
  Type type = op->getOperand(0).getType();
  if (operands.size() > 2 || type != op->getOperands().back().getType() ||
      !(name.starts_with("arith.") || name.starts_with("math.")))
    return Scalar();
  if (!a.isKnown() || !b.isKnown())
    return a.isKnown() ? b : a;
  if (isReal(type))
    return evaluateReals(op, name, toReal(a), toReal(b));
  Type result = resolve(op->getResult(0).getType());
  if (!getIntegerWidth(type))
    return Scalar();
  APInt x = toInteger(a, resolve(type)), y = toInteger(b, resolve(type));
  if (divides && name.ends_with("si") && x.isMinSignedValue() && y.isAllOnes())
    return std::nullopt;
  if (breaksPromise(op, name, result, x, y))
    return Scalar::undefined();
  return divides ? evaluateDivision(name, result, x, y)
                 : evaluateIntegers(op, name, result, x, y);
}
