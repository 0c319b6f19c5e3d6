#include "Targets/Cgra/Substitutes.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Compatibility.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

bool polyperfect::hasCgraLowering(Operation *op) {
  // Whether each also takes vectors.
  static const llvm::StringMap<bool> names = [] {
    llvm::StringMap<bool> list;
    auto add = [&](StringRef dialect, bool takesVectors, StringRef operations) {
      for (StringRef name : llvm::split(operations, ' '))
        list[(dialect + "." + name).str()] = takesVectors;
    };
    add("affine", true, "apply for if yield");
    add("scf", true, "if yield");
    add("arith", true,
        "addf addi andi cmpi constant divf divsi extf extui maximumf minimumf "
        "mulf muli ori remsi select subf subi");
    add("arith", false, "index_cast");
    add("llvm", true,
        "add alloca and fadd fcmp fmul fneg fptosi getelementptr icmp "
        "intr.memset intr.smax intr.vector.reduce.add load mlir.addressof "
        "mlir.constant mul or sdiv select sext shl srem store sub trunc udiv "
        "urem zext");
    add("llvm", false,
        "fdiv fsub intr.fmuladd intr.maximum intr.maxnum intr.minimum "
        "intr.minnum");
    return list;
  }();
  if (isa<UnrealizedConversionCastOp>(op))
    return op->getNumOperands() == 1 && op->getNumResults() == 1 &&
           op->getOperand(0).getType().isIntOrIndex() &&
           arith::IndexCastOp::areCastCompatible(op->getOperandTypes(),
                                                 op->getResultTypes());
  auto known = names.find(op->getName().getStringRef());
  return known != names.end() &&
         (known->second ||
          llvm::none_of(op->getResultTypes(), llvm::IsaPred<ShapedType>));
}

bool polyperfect::isXorOrExtremum(Operation *op) {
  return isa<arith::XOrIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp, AffineMinOp, AffineMaxOp>(op);
}

namespace {

/// Builds the substitute of one operation with one result. Dropping its flags
/// only turns poison into a value.
class SubstituteBuilder {
  using Predicate = arith::CmpIPredicate;

public:
  SubstituteBuilder(OpBuilder &builder, Operation *op)
      : builder(builder), op(op), type(op->getResult(0).getType()) {}

  /// Null if there is none; nothing is built then.
  Value build() {
    if (isXorOrExtremum(op) || !type.isIntOrIndex())
      return buildXorOrExtremum();
    return llvm::TypeSwitch<Operation *, Value>(op)
        .Case<arith::ExtSIOp, arith::TruncIOp>(
            [&](auto) { return buildResize(); })
        .Case<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(
            [&](auto) { return buildShift(); })
        .Case<arith::DivUIOp, arith::RemUIOp>(
            [&](auto) { return buildUnsignedDivision(); })
        .Case<arith::FloorDivSIOp, arith::CeilDivSIOp>(
            [&](auto) { return buildRoundedDivision(); })
        .Default([&](auto) { return buildAbsoluteValue(); });
  }

private:
  template <typename Op, typename... Operands>
  Value emit(Operands... operands) {
    return create<Op>(builder, op->getLoc(), operands...);
  }
  /// An attribute of type `index` has 64 bits, whatever the target's width.
  Value constant(const APInt &value) {
    unsigned bits =
        type.isIndex() ? IndexType::kInternalStorageBitWidth : widthOf(type);
    return emit<arith::ConstantOp>(
        builder.getIntegerAttr(type, value.sextOrTrunc(bits)));
  }
  Value constant(int64_t value) {
    return constant(APInt(64, value, /*isSigned=*/true));
  }
  Value compare(Predicate predicate, Value a, Value b) {
    return emit<arith::CmpIOp>(predicate, a, b);
  }
  Value extremum(Predicate wins, Value a, Value b) {
    return emit<arith::SelectOp>(compare(wins, a, b), a, b);
  }
  unsigned widthOf(Type integer) const {
    return integer.isIndex() ? getIndexWidth(op)
                             : integer.getIntOrFloatBitWidth();
  }
  /// In the width of the type, if constants can fill that.
  std::optional<APInt> getConstantOperand() const {
    APInt value;
    if (!matchPattern(op->getOperand(1), m_ConstantInt(&value)) ||
        value.getBitWidth() < widthOf(type))
      return std::nullopt;
    return value.trunc(widthOf(type));
  }

  Value buildXorOrExtremum() {
    if (!isXorOrExtremum(op))
      return nullptr;
    if (isa<arith::XOrIOp>(op)) {
      Value a = op->getOperand(0), b = op->getOperand(1);
      if (type.isInteger(1))
        return compare(Predicate::ne, a, b);
      Value either = emit<arith::OrIOp>(a, b);
      return emit<arith::SubIOp>(either, emit<arith::AndIOp>(a, b));
    }
    Predicate wins = isa<arith::MinSIOp, AffineMinOp>(op)   ? Predicate::slt
                     : isa<arith::MaxSIOp, AffineMaxOp>(op) ? Predicate::sgt
                     : isa<arith::MinUIOp>(op)              ? Predicate::ult
                                                            : Predicate::ugt;
    AffineMap map = getComputedMap(op);
    if (!map)
      return extremum(wins, op->getOperand(0), op->getOperand(1));
    Value best;
    for (AffineExpr result : map.getResults()) {
      Value next = buildIndex(builder, op->getLoc(), result, map.getNumDims(),
                              op->getOperands());
      best = best ? extremum(wins, best, next) : next;
    }
    return best;
  }

  /// `index_cast` extends by the sign, and truncates.
  Value buildResize() {
    Value source = op->getOperand(0);
    if (std::min(widthOf(source.getType()), widthOf(type)) > getIndexWidth(op))
      return nullptr;
    return emit<arith::IndexCastOp>(
        type, emit<arith::IndexCastOp>(builder.getIndexType(), source));
  }

  /// With the low bits cleared, the division is exact and cannot round to zero.
  Value shiftRight(unsigned amount, bool isSigned) {
    Value value = op->getOperand(0);
    unsigned width = widthOf(type);
    if (amount == 0)
      return value;
    // That power of two is negative.
    if (amount == width - 1) {
      Value zero = constant(0),
            isNegative = compare(Predicate::slt, value, zero);
      return emit<arith::SelectOp>(isNegative, constant(isSigned ? -1 : 1),
                                   zero);
    }
    APInt power = APInt::getOneBitSet(width, amount);
    Value high = emit<arith::AndIOp>(value, constant(-power));
    Value shifted = emit<arith::DivSIOp>(high, constant(power));
    if (isSigned)
      return shifted;
    return emit<arith::AndIOp>(
        shifted, constant(APInt::getLowBitsSet(width, width - amount)));
  }

  Value buildShift() {
    std::optional<APInt> amount = getConstantOperand();
    if (!amount || amount->uge(widthOf(type)))
      return nullptr;
    unsigned bits = amount->getZExtValue();
    if (isa<arith::ShLIOp>(op))
      return emit<arith::MulIOp>(
          op->getOperand(0),
          constant(APInt::getOneBitSet(widthOf(type), bits)));
    return shiftRight(bits, isa<arith::ShRSIOp>(op));
  }

  Value buildUnsignedDivision() {
    std::optional<APInt> divisor = getConstantOperand();
    if (!divisor || !divisor->isPowerOf2())
      return nullptr;
    if (isa<arith::DivUIOp>(op))
      return shiftRight(divisor->logBase2(), /*isSigned=*/false);
    return emit<arith::AndIOp>(op->getOperand(0), constant(*divisor - 1));
  }

  /// `divsi` rounds to zero, and the remainder has the sign of the dividend.
  Value buildRoundedDivision() {
    if (widthOf(type) < 2)
      return nullptr;
    Value a = op->getOperand(0), b = op->getOperand(1), zero = constant(0);
    bool isFloor = isa<arith::FloorDivSIOp>(op);
    Value quotient = emit<arith::DivSIOp>(a, b);
    Value rest = emit<arith::SubIOp>(a, emit<arith::MulIOp>(quotient, b));
    std::optional<APInt> divisor = getConstantOperand();
    if (!divisor || divisor->isNegative()) {
      Value isNegative = compare(Predicate::slt, b, zero);
      rest = emit<arith::SelectOp>(isNegative, emit<arith::SubIOp>(zero, rest),
                                   rest);
    }
    Value isOff =
        compare(isFloor ? Predicate::slt : Predicate::sgt, rest, zero);
    Value next = emit<arith::AddIOp>(quotient, constant(isFloor ? -1 : 1));
    return emit<arith::SelectOp>(isOff, next, quotient);
  }

  Value buildAbsoluteValue() {
    if (op->getName().getStringRef() != "math.absi")
      return nullptr;
    Value value = op->getOperand(0);
    return extremum(Predicate::sgt, value,
                    emit<arith::SubIOp>(constant(0), value));
  }

  OpBuilder &builder;
  Operation *op;
  Type type;
};

} // namespace

/// Replaces `affine.linearize_index` and `affine.delinearize_index` by maps.
static bool expandIndexOperation(RewriterBase &rewriter, Operation *op) {
  if (!llvm::all_of(op->getResults(), expandIndexResult) ||
      !llvm::all_of(op->getOperands(), [](Value v) { return isValidDim(v); }))
    return false;
  SmallVector<Value> values;
  for (OpResult result : op->getResults())
    values.push_back(buildIndex(rewriter, op->getLoc(),
                                expandIndexResult(result), op->getNumOperands(),
                                op->getOperands()));
  rewriter.replaceOp(op, values);
  return true;
}

void polyperfect::substituteOperations(RewriterBase &rewriter,
                                       AffineForOp root) {
  SmallVector<Operation *> lacking;
  root->walk([&](Operation *op) {
    if (!hasCgraLowering(op) && op->getNumResults() > 0 &&
        op->getNumRegions() == 0)
      lacking.push_back(op);
  });
  for (Operation *op : lacking) {
    rewriter.setInsertionPoint(op);
    // What an affine map may use must not become arithmetic.
    if (expandIndexOperation(rewriter, op) || definesAffineOperand(op))
      continue;
    if (Value substitute = SubstituteBuilder(rewriter, op).build())
      rewriter.replaceOp(op, substitute);
  }
}
