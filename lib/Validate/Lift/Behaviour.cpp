#include "Validate/Lift/Behaviour.h"

#include "Validate/Lift/Buffers.h"

#include "Validate/Lift/TermReader.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static bool isAmong(StringRef word, StringRef words) {
  return llvm::is_contained(llvm::split(words, ' '), word);
}

bool validate::isNamed(Operation *op, StringRef dialect, StringRef names) {
  return op->getName().getDialectNamespace() == dialect &&
         isAmong(op->getName().stripDialect(), names);
}

bool validate::isInDialect(Operation *op, StringRef dialects) {
  return op->isRegistered() &&
         isAmong(op->getName().getDialectNamespace(), dialects);
}

AffineMap validate::getAppliedMap(Operation *op) {
  if (!isa_and_present<affine::AffineApplyOp, affine::AffineMinOp,
                       affine::AffineMaxOp>(op))
    return {};
  return op->getAttrOfType<AffineMapAttr>("map").getValue();
}

static bool isBelow(Value index, int64_t size) {
  APInt constant;
  return isa<IndexType, IntegerType>(index.getType()) &&
         matchPattern(index, m_ConstantInt(&constant)) &&
         !constant.isNegative() && constant.slt(size);
}

static bool dividesByPositiveConstants(AffineExpr root, Operands operands) {
  bool isSafe = true;
  root.walk([&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (!binary || expr.getKind() == AffineExprKind::Add ||
        expr.getKind() == AffineExprKind::Mul)
      return;
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    Value operand = operands.find(binary.getRHS());
    isSafe &=
        operand ? isBelow(operand, INT32_MAX) && !isConstantIntValue(operand, 0)
                : divisor && divisor.getValue() > 0;
  });
  return isSafe;
}

static bool isIntegerDivision(Operation *op) {
  return isNamed(op, "arith",
                 "divsi divui remsi remui ceildivsi ceildivui floordivsi") ||
         isNamed(op, "index",
                 "divs divu rems remu ceildivs ceildivu floordivs") ||
         isNamed(op, "llvm", "sdiv udiv srem urem");
}

/// These are constant in all of a function but the regions that start threads,
/// and the validator never looks into such a region.
static bool isThreadQuery(Operation *op) {
  return isNamed(op, "gpu",
                 "thread_id block_id global_id lane_id subgroup_id block_dim "
                 "grid_dim subgroup_size num_subgroups");
}

static bool hasStaticShapes(Operation *op) {
  auto isStatic = [](Type type) {
    return !isa<TensorType, BaseMemRefType>(type) ||
           cast<ShapedType>(type).hasStaticShape();
  };
  return llvm::all_of(op->getOperandTypes(), isStatic) &&
         llvm::all_of(op->getResultTypes(), isStatic);
}

/// Whether a cast only forgets sizes, and so asserts nothing.
static bool onlyForgets(memref::CastOp op) {
  auto from = dyn_cast<MemRefType>(op.getSource().getType()),
       to = dyn_cast<MemRefType>(op.getType());
  if (!from || !to)
    return from != nullptr;
  return from.getLayout() == to.getLayout() &&
         llvm::all_of_zip(from.getShape(), to.getShape(),
                          [](int64_t known, int64_t claimed) {
                            return ShapedType::isDynamic(claimed) ||
                                   known == claimed;
                          });
}

static bool isStaticallyInside(memref::SubViewOp view) {
  return view->getNumOperands() == 1 && hasStaticShapes(view) &&
         llvm::all_of_zip(
             view.getSourceType().getShape(), view.getStaticOffsets(),
             view.getStaticSizes(), view.getStaticStrides(),
             [](int64_t extent, int64_t offset, int64_t size, int64_t stride) {
               return offset >= 0 && offset < extent && size > 0 &&
                      stride > 0 && size - 1 <= (extent - 1 - offset) / stride;
             });
}

/// The total operations on tensors and memrefs.
static bool isTotalOnShapes(Operation *op) {
  if (isNamed(op, "memref", "dim") || isNamed(op, "tensor", "dim")) {
    auto type = cast<ShapedType>(op->getOperand(0).getType());
    return type.hasRank() && isBelow(op->getOperand(1), type.getRank());
  }
  if (auto cast = dyn_cast<memref::CastOp>(op))
    return onlyForgets(cast);
  if (auto view = dyn_cast<memref::SubViewOp>(op))
    return isStaticallyInside(view);
  if (isNamed(op, "tensor", "extract insert") && hasStaticShapes(op)) {
    unsigned tensor = isNamed(op, "tensor", "insert") ? 1 : 0;
    return llvm::all_of_zip(
        op->getOperands().drop_front(tensor + 1),
        cast<ShapedType>(op->getOperand(tensor).getType()).getShape(), isBelow);
  }
  return isNamed(op, "memref",
                 "get_global rank transpose extract_strided_metadata") ||
         ((isNamed(op, "memref", "collapse_shape expand_shape") ||
           isNamed(op, "tensor",
                   "collapse_shape expand_shape empty from_elements splat")) &&
          hasStaticShapes(op));
}

static bool isTotal(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>() || isThreadQuery(op))
    return true;
  if (AffineMap map = getAppliedMap(op))
    return llvm::all_of(map.getResults(), [&](AffineExpr expr) {
      return dividesByPositiveConstants(expr,
                                        {op->getOperands(), map.getNumDims()});
    });
  if (isTotalOnShapes(op))
    return true;
  if (isa<arith::SelectOp>(op) && op->getOperand(0).getType().isInteger(1))
    return true;
  // Two tensors of dynamic size may not fit each other.
  if (!hasStaticShapes(op))
    return false;
  if (isIntegerDivision(op)) {
    APInt divisor;
    return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           divisor.isStrictlyPositive();
  }
  // A negative power of zero divides by it.
  if (isInDialect(op, "arith math complex index"))
    return !isNamed(op, "math", "ipowi");
  return isNamed(op, "affine", "linearize_index") ||
         (isNamed(op, "affine", "delinearize_index") &&
          op->getNumOperands() == 1) ||
         isNamed(op, "vector",
                 "broadcast splat extract insert shape_cast bitcast fma "
                 "shuffle transpose reduction multi_reduction contract "
                 "outerproduct from_elements to_elements step create_mask "
                 "constant_mask extract_strided_slice insert_strided_slice "
                 "interleave deinterleave vscale") ||
         isNamed(op, "llvm",
                 "add sub mul and or xor shl lshr ashr fadd fsub fmul fdiv "
                 "frem fneg icmp fcmp select sext zext trunc sitofp uitofp "
                 "fptosi fptoui fpext fptrunc bitcast getelementptr "
                 "insertvalue extractvalue mlir.addressof");
}

Purity validate::getPurity(Operation *op) {
  if (op->getNumRegions() != 0 || op->hasTrait<OpTrait::IsTerminator>() ||
      !isMemoryEffectFree(op) || isa<memref::ReshapeOp>(op))
    return Purity::Impure;
  if (isTotal(op))
    return Purity::Total;
  return isIntegerDivision(op) ||
                 isInDialect(op, "arith math complex index affine vector "
                                 "memref tensor builtin")
             ? Purity::Partial
             : Purity::Impure;
}

bool validate::hasNsw(Operation *op) {
  auto flags =
      op->getAttrOfType<arith::IntegerOverflowFlagsAttr>("overflowFlags");
  return flags &&
         bitEnumContainsAny(flags.getValue(), arith::IntegerOverflowFlags::nsw);
}

bool validate::commutes(Operation *op) {
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return test.getPredicate() == arith::CmpIPredicate::eq ||
           test.getPredicate() == arith::CmpIPredicate::ne;
  return isNamed(op, "arith",
                 "addi muli andi ori xori minsi maxsi minui maxui");
}

// The attributes are listed, so that a flag of a later MLIR is not overlooked.
bool validate::hasFlagsBesidesNsw(Operation *op) {
  auto inherent =
      dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return inherent && llvm::any_of(inherent, [](NamedAttribute entry) {
           Attribute value = entry.getValue();
           if (auto flags = dyn_cast<arith::IntegerOverflowFlagsAttr>(value))
             return bitEnumContainsAny(flags.getValue(),
                                       ~arith::IntegerOverflowFlags::nsw);
           if (auto flags = dyn_cast<arith::FastMathFlagsAttr>(value))
             return flags.getValue() != arith::FastMathFlags::none;
           return !isAmong(entry.getName(), "value predicate");
         });
}

bool validate::mayCreatePoison(Operation *op) {
  // All but a choice among the operands and constants may overflow.
  if (AffineMap map = getAppliedMap(op))
    return llvm::any_of(map.getResults(), [](AffineExpr expr) {
      return isa<AffineBinaryOpExpr>(expr);
    });
  if (isNamed(op, "arith", "shli shrsi shrui")) {
    Type type = getElementTypeOrSelf(op->getOperand(1));
    if (!isBelow(op->getOperand(1),
                 type.isIndex() ? 32 : type.getIntOrFloatBitWidth()))
      return true;
  }
  if (isInDialect(op, "arith"))
    return hasNsw(op) || hasFlagsBesidesNsw(op) ||
           isNamed(op, "arith", "fptosi fptoui");
  return !isThreadQuery(op) && !isNamed(op, "index", "constant") &&
         !isNamed(op, "llvm", "mlir.constant") &&
         !isa<memref::GetGlobalOp, memref::CastOp>(op) &&
         !isNamed(op, "memref", "dim") && !isNamed(op, "tensor", "dim");
}

// An unranked memref points to a descriptor, and a transfer of several
// dimensions goes through a buffer.
bool validate::takesStack(Operation *op) {
  if (isNamed(op, "vector", "transfer_read"))
    return cast<VectorType>(op->getResult(0).getType()).getRank() > 1;
  return isa<memref::AllocaOp>(op) ||
         (getPurity(op) != Purity::Impure && !isa<arith::SelectOp>(op) &&
          !op->hasTrait<OpTrait::ConstantLike>() && !op->use_empty() &&
          llvm::any_of(op->getResultTypes(),
                       llvm::IsaPred<UnrankedMemRefType, UnrankedTensorType>));
}

/// Whether `op` does no more to memory than it declares, and surely returns.
static bool declaresAllEffects(Operation *op) {
  return isNamed(op, "affine", "load store vector_load vector_store") ||
         isNamed(op, "memref", "load store copy alloc alloca dealloc") ||
         isNamed(op, "vector",
                 "load store transfer_read transfer_write maskedload "
                 "maskedstore gather scatter expandload compressstore") ||
         (isInDialect(op, "linalg") && isa<MemoryEffectOpInterface>(op));
}

/// Whether `op` only runs its regions, a finite number of times.
static bool onlySteers(Operation *op) {
  return (isNamed(op, "affine", "for if parallel yield") ||
          isNamed(op, "scf",
                  "for if parallel reduce reduce.return index_switch "
                  "execute_region yield") ||
          isNamed(op, "memref", "alloca_scope alloca_scope.return") ||
          isNamed(op, "tensor", "generate pad yield")) &&
         llvm::all_of(op->getRegions(), [](Region &region) {
           return region.empty() || region.hasOneBlock();
         });
}

/// Whether `op` hands control on, unless it is undefined. A loop does, since no
/// run goes on for ever.
static bool surelyReturns(Operation *op) {
  return isInDialect(op,
                     "affine scf memref vector tensor linalg bufferization") ||
         isNamed(op, "cf", "br cond_br switch") ||
         isNamed(op, "llvm", "load store alloca intr.assume") ||
         (!isa<CallOpInterface>(op) && isMemoryEffectFree(op));
}

static void addOwnEffects(Operation *op, Footprint &footprint) {
  if (getPurity(op) != Purity::Impure || onlySteers(op) ||
      isNamed(op, "func", "return"))
    return;
  if (!declaresAllEffects(op)) {
    footprint.uses.push_back({nullptr, true});
    footprint.isBarrier = true;
    footprint.mayExit |= !surelyReturns(op);
    return;
  }
  SmallVector<MemoryEffects::EffectInstance> effects;
  cast<MemoryEffectOpInterface>(op).getEffects(effects);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()))
      continue;
    // To read a stream changes it.
    Value memref = effect.getValue();
    footprint.uses.push_back(
        {memref, !isa<MemoryEffects::Read>(effect.getEffect()) ||
                     (memref && traceBuffer(memref).mayBeStream)});
    footprint.isBarrier |= isa<MemoryEffects::Free>(effect.getEffect());
  }
}

Footprint validate::getFootprint(Operation *op) {
  Footprint footprint;
  op->walk([&](Operation *inner) { addOwnEffects(inner, footprint); });
  if (op->getNumRegions() != 0) {
    // It may trap, so it has to keep its place among the calls.
    footprint.isBarrier = true;
    footprint.uses.push_back({nullptr, false});
  } else {
    footprint.isRead = !footprint.uses.empty() &&
                       llvm::none_of(footprint.uses, [](MemoryUse use) {
                         return use.writes || !use.memref;
                       });
  }
  return footprint;
}

uint64_t validate::getNaturalAlignment(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  Type scalar = vector ? vector.getElementType() : type;
  uint64_t bits = scalar.isIntOrFloat() ? scalar.getIntOrFloatBitWidth() : 64;
  return llvm::PowerOf2Ceil(
      llvm::divideCeil(bits * (vector ? vector.getNumElements() : 1), 8));
}

std::optional<Element> validate::asElement(Operation *op) {
  if (!isa<affine::AffineLoadOp, affine::AffineStoreOp, memref::LoadOp,
           memref::StoreOp>(op))
    return std::nullopt;
  // The operands are the stored value if any, the memref and the indices.
  bool isStore = op->getNumResults() == 0;
  OperandRange rest = op->getOperands().drop_front(isStore ? 1 : 0);
  AffineMap map =
      isa<memref::LoadOp, memref::StoreOp>(op)
          ? AffineMap::getMultiDimIdentityMap(rest.size() - 1, op->getContext())
          : op->getAttrOfType<AffineMapAttr>("map").getValue();
  auto stated = op->getAttrOfType<IntegerAttr>("alignment");
  return Element{rest.front(), map, rest.drop_front(),
                 isStore ? op->getOperand(0) : Value(),
                 stated
                     ? stated.getValue().getLimitedValue()
                     : getNaturalAlignment(getElementTypeOrSelf(rest.front()))};
}

// An attribute without a dialect's prefix is a label, and means nothing.
bool validate::promisesNoMore(Operation *now, Operation *old) {
  return asElement(now)->alignment <= asElement(old)->alignment &&
         llvm::all_of(now->getDialectAttrs(), [&](NamedAttribute entry) {
           // That one is just a label.
           return entry.getName() == "hls.array" ||
                  old->getAttr(entry.getName()) == entry.getValue();
         });
}

Operation *validate::findCallee(Operation *op, Operation *scope) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto name =
      call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee()) : nullptr;
  return name ? SymbolTable::lookupNearestSymbolFrom(scope, name) : nullptr;
}

unsigned validate::getWidthOfIndex(Operation *op) {
  return DataLayout::closest(op).getTypeSizeInBits(
      IndexType::get(op->getContext()));
}
