#include "Analysis/Speculation.h"

#include "Analysis/Calls.h"
#include "Analysis/Effects.h"
#include "Analysis/Threads.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace polyperfect;

namespace {

/// What an operation of the list needs in order to be total.
enum class Totality : uint8_t {
  /// It is not on the list.
  Never,
  Always,
  /// Always, but a result may be poison.
  Poisonous,
  /// Always, but an amount beyond the width gives poison.
  Shift,
  /// The sizes and the strides of its tensors and memrefs are static, so the
  /// verifier has compared them.
  StaticSizes,
  /// Its divisor is a positive constant.
  Division,
  /// Its affine map divides by positive constants only.
  Map,
  /// Its basis is static.
  Basis,
  /// It has no operand that is a position.
  StaticPosition,
  /// The dimension that it asks for is a constant below the rank.
  Dimension,
  /// Its subscripts are constants within a static shape.
  Element,
  /// Its slice is static and lies within a static shape.
  Slice,
  /// It only forgets what the type of its operand states.
  Cast,
};

} // namespace

/// By name, since the operations differ among the supported versions of MLIR.
static llvm::StringMap<Totality> listTotalOperations() {
  llvm::StringMap<Totality> list;
  auto add = [&](Totality totality, StringRef dialect, StringRef names) {
    for (StringRef name : llvm::split(names, ' '))
      list[(dialect + "." + name).str()] = totality;
  };
  add(Totality::Always, "arith",
      "addf addi addui_extended andi bitcast cmpf cmpi divf extf extsi extui "
      "index_cast index_castui maximumf maxnumf maxsi maxui minimumf minnumf "
      "minsi minui mulf muli mulsi_extended mului_extended negf ori remf "
      "select sitofp subf subi truncf trunci uitofp xori");
  add(Totality::Poisonous, "arith", "fptosi fptoui");
  add(Totality::Shift, "arith", "shli shrsi shrui");
  add(Totality::Division, "arith",
      "ceildivsi ceildivui divsi divui floordivsi remsi remui");
  add(Totality::Always, "index",
      "add and casts castu cmp maxs maxu mins minu mul or sizeof sub xor");
  add(Totality::Shift, "index", "shl shrs shru");
  add(Totality::Division, "index",
      "ceildivs ceildivu divs divu floordivs rems remu");
  add(Totality::Always, "math",
      "absf absi acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos "
      "cosh ctlz ctpop cttz erf erfc exp exp2 expm1 floor fma fpowi isfinite "
      "isinf isnan isnormal log log10 log1p log2 powf round roundeven rsqrt "
      "sin sincos sinh sqrt tan tanh trunc");
  add(Totality::Poisonous, "math", "clampf");
  add(Totality::Always, "complex",
      "abs add angle atan2 bitcast conj cos create div eq exp expm1 im log "
      "log1p mul neg neq pow powi re rsqrt sign sin sqrt sub tan tanh");
  add(Totality::Always, "vector",
      "bitcast broadcast constant_mask contract create_mask deinterleave "
      "extract_strided_slice fma from_elements insert_strided_slice interleave "
      "multi_reduction outerproduct reduction scan shape_cast shuffle splat "
      "step to_elements transpose vscale");
  add(Totality::StaticPosition, "vector", "extract insert");
  add(Totality::Map, "affine", "apply max min");
  add(Totality::Basis, "affine", "delinearize_index linearize_index");
  add(Totality::Always, "llvm",
      "add and bitcast fadd fcmp fdiv fmul fneg fpext fptrunc frem fsub icmp "
      "mul or select sext sitofp sub trunc uitofp xor zext");
  add(Totality::Poisonous, "llvm", "fptosi fptoui mlir.poison mlir.undef");
  add(Totality::Shift, "llvm", "ashr lshr shl");
  add(Totality::Division, "llvm", "sdiv srem udiv urem");
  add(Totality::Poisonous, "ub", "poison");
  add(Totality::Always, "memref",
      "extract_aligned_pointer_as_index extract_strided_metadata get_global "
      "rank transpose");
  add(Totality::Slice, "memref", "subview");
  add(Totality::Always, "tensor", "from_elements rank");
  add(Totality::StaticSizes, "tensor", "bitcast concat empty splat");
  add(Totality::Element, "tensor", "extract insert");
  add(Totality::Slice, "tensor", "extract_slice");
  for (StringRef dialect : {"memref", "tensor"}) {
    add(Totality::StaticSizes, dialect, "collapse_shape expand_shape");
    add(Totality::Dimension, dialect, "dim");
    add(Totality::Cast, dialect, "cast");
  }
  add(Totality::Always, "gpu",
      "block_dim block_id cluster_block_id cluster_dim cluster_dim_blocks "
      "cluster_id global_id grid_dim lane_id num_subgroups subgroup_id "
      "subgroup_size thread_id");
  add(Totality::Always, "linalg", "index");
  return list;
}

static Totality totalityOf(Operation *op) {
  static const llvm::StringMap<Totality> list = listTotalOperations();
  Totality listed = list.lookup(op->getName().getStringRef());
  return listed == Totality::Never && op->hasTrait<OpTrait::ConstantLike>()
             ? Totality::Always
             : listed;
}

static bool hasDynamicSize(Type type) {
  return isa<TensorType, BaseMemRefType>(type) &&
         !cast<ShapedType>(type).hasStaticShape();
}

static bool hasDynamicStride(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || memref.getLayout().isIdentity())
    return false;
  auto layout = dyn_cast<StridedLayoutAttr>(memref.getLayout());
  return !layout || llvm::any_of(layout.getStrides(), ShapedType::isDynamic);
}

/// Whether the lowering of `op` takes stack that stays until the function
/// returns: for the descriptor of an unranked memref, or to move an n-d vector.
static bool lowersToAlloca(Operation *op) {
  return llvm::any_of(op->getResultTypes(), [&](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return isa<UnrankedMemRefType>(type) ||
           (vector && vector.getRank() > 1 &&
            op->getName().getStringRef() == "vector.transfer_read");
  });
}

static bool isConstantBelow(Value value, int64_t limit) {
  APInt constant;
  return limit > 0 && matchPattern(value, m_ConstantInt(&constant)) &&
         constant.ult(limit);
}

static bool areWithin(ValueRange subscripts, ArrayRef<int64_t> shape) {
  return llvm::all_of_zip(subscripts, shape, isConstantBelow);
}

static bool isStaticSliceWithin(OffsetSizeAndStrideOpInterface slice) {
  auto fits = [](int64_t offset, int64_t size, int64_t stride, int64_t whole) {
    return offset >= 0 && size > 0 && stride > 0 && whole > offset &&
           size - 1 <= (whole - 1 - offset) / stride;
  };
  // A dynamic entry is negative.
  return llvm::all_of_zip(
      slice.getStaticOffsets(), slice.getStaticSizes(),
      slice.getStaticStrides(),
      cast<ShapedType>(slice->getOperand(0).getType()).getShape(), fits);
}

static bool onlyForgets(ShapedType source, ShapedType target) {
  if (!source.hasRank() || !target.hasRank())
    return !target.hasRank();
  auto follows = [](int64_t known, int64_t claimed) {
    return claimed == known || ShapedType::isDynamic(claimed);
  };
  if (!llvm::all_of_zip(source.getShape(), target.getShape(), follows))
    return false;
  auto from = dyn_cast<MemRefType>(source), to = dyn_cast<MemRefType>(target);
  if (!from || from.getLayout() == to.getLayout())
    return true;
  auto layout = dyn_cast<StridedLayoutAttr>(to.getLayout());
  return layout && ShapedType::isDynamic(layout.getOffset()) &&
         llvm::all_of(layout.getStrides(), ShapedType::isDynamic);
}

static bool hasStaticBasis(Operation *op) {
  auto basis = op->getAttrOfType<DenseI64ArrayAttr>("static_basis");
  return basis &&
         llvm::all_of(basis.asArrayRef(), [](int64_t n) { return n > 0; });
}

bool polyperfect::isSafeToSpeculate(Operation *op) {
  Totality totality = totalityOf(op);
  auto shapeOf = [](Value value) { return cast<ShapedType>(value.getType()); };
  APInt divisor;
  switch (totality) {
  case Totality::Never:
    return false;
  case Totality::Division:
    return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           divisor.isStrictlyPositive();
  case Totality::Always:
  case Totality::Poisonous:
  case Totality::Shift:
    // The tensors of an elementwise operation must have equal sizes.
    return op->getNumOperands() < 2 ||
           llvm::none_of(
               op->getOperandTypes(),
               [](Type type) {
                 return isa<TensorType>(type) && hasDynamicSize(type);
               });
  case Totality::StaticSizes:
    return llvm::none_of(op->getOperandTypes(), hasDynamicSize) &&
           llvm::none_of(op->getOperandTypes(), hasDynamicStride) &&
           llvm::none_of(op->getResultTypes(), hasDynamicSize);
  case Totality::Map:
    return llvm::none_of(getComputedMap(op).getResults(), mayDivideByZero);
  case Totality::Basis:
    return hasStaticBasis(op);
  case Totality::StaticPosition:
    return llvm::all_of(
        op->getAttrOfType<DenseI64ArrayAttr>("static_position").asArrayRef(),
        [](int64_t position) { return position >= 0; });
  case Totality::Dimension:
    return shapeOf(op->getOperand(0)).hasRank() &&
           isConstantBelow(op->getOperand(1),
                           shapeOf(op->getOperand(0)).getRank());
  case Totality::Element: {
    // `tensor.insert` has its scalar first.
    ValueRange rest = op->getOperands().drop_front(
        isa<TensorType>(op->getResult(0).getType()) ? 1 : 0);
    return isa<RankedTensorType>(rest.front().getType()) &&
           areWithin(rest.drop_front(), shapeOf(rest.front()).getShape());
  }
  case Totality::Slice:
    return isStaticSliceWithin(cast<OffsetSizeAndStrideOpInterface>(op));
  case Totality::Cast:
    return !lowersToAlloca(op) &&
           onlyForgets(shapeOf(op->getOperand(0)), shapeOf(op->getResult(0)));
  }
  return false;
}

bool polyperfect::dependsOnPosition(Operation *op, Operation *ancestor) {
  if (op->getNumOperands() > 0 || op->hasTrait<OpTrait::ConstantLike>() ||
      isa<memref::GetGlobalOp>(op))
    return false;
  while (op != ancestor) {
    op = op->getParentOp();
    if (!isSequentialControl(op) && !isa<affine::AffineParallelOp>(op))
      return true;
  }
  return false;
}

bool polyperfect::isSafeToRepeat(Operation *op) {
  // Each buffer that is made of a tensor may be another copy.
  if (llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
      llvm::any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return false;
  // Each `freeze` of poison may choose another value.
  return isSafeToSpeculate(op) ||
         (op->getNumRegions() == 0 && !op->hasTrait<OpTrait::IsTerminator>() &&
          isPure(op) && !isConvergent(op) && !lowersToAlloca(op) &&
          op->getName().getStringRef() != "llvm.freeze");
}

bool polyperfect::isRepeatableRead(Operation *op) {
  return onlyReads(op) && !lowersToAlloca(op);
}

static constexpr StringLiteral kExact = "isExact";
static constexpr arith::FastMathFlags kPoisonousMath =
    arith::FastMathFlags::nnan | arith::FastMathFlags::ninf;

/// Whether a flag of `op` makes a promise about its operands or its result.
static bool hasPoisonFlag(Operation *op) {
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    return flags.hasNoSignedWrap() || flags.hasNoUnsignedWrap();
  if (auto flags = dyn_cast<arith::ArithFastMathInterface>(op))
    return flags.getFastMathFlagsAttr() &&
           bitEnumContainsAny(flags.getFastMathFlagsAttr().getValue(),
                              kPoisonousMath);
  return op->hasAttr(kExact);
}

void polyperfect::dropPoisonFlags(Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(flags.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(
                    context, arith::IntegerOverflowFlags::none));
  else if (auto math = dyn_cast<arith::ArithFastMathInterface>(op))
    op->setAttr(
        math.getFastMathAttrName(),
        arith::FastMathFlagsAttr::get(
            context, bitEnumClear(math.getFastMathFlagsAttr().getValue(),
                                  kPoisonousMath)));
  else
    op->removeAttr(kExact);
}

bool polyperfect::mayYieldPoisonWithoutFlags(Operation *op) {
  // Any operation of this dialect may have flags among its properties.
  if (op->getName().getDialectNamespace() == "llvm" && op->getNumOperands() > 0)
    return true;
  switch (totalityOf(op)) {
  case Totality::Never:
    return op->getNumRegions() == 0 && !isa<ViewLikeOpInterface>(op);
  case Totality::Poisonous:
    return true;
  case Totality::StaticPosition:
    return !isSafeToSpeculate(op);
  case Totality::Basis:
    // A basis with an outer bound promises that the index lies within it.
    return op->hasAttr("disjoint") ||
           (isa<affine::AffineDelinearizeIndexOp>(op) &&
            op->getAttrOfType<DenseI64ArrayAttr>("static_basis").size() ==
                op->getNumResults());
  case Totality::Shift: {
    Type type = getElementTypeOrSelf(op->getResult(0));
    return !isConstantBelow(op->getOperand(1),
                            type.isIndex() ? getIndexWidth(op)
                                           : type.getIntOrFloatBitWidth());
  }
  default:
    return false;
  }
}

bool polyperfect::mayYieldPoison(Operation *op) {
  return hasPoisonFlag(op) || mayYieldPoisonWithoutFlags(op);
}

static bool readsUnsigned(Operation *op) {
  static constexpr StringLiteral kUnsigned[] = {
      "arith.ceildivui", "arith.divui",  "arith.extui", "arith.index_castui",
      "arith.shrui",     "arith.uitofp", "index.castu", "index.ceildivu",
      "index.divu",      "index.shru"};
  return llvm::is_contained(kUnsigned, op->getName().getStringRef());
}

/// What branches, or the loop that carries it, may pass as `argument`.
static SmallVector<Value> findIncoming(BlockArgument argument) {
  SmallVector<Value> incoming;
  Block *block = argument.getOwner();
  for (BlockOperand &edge : block->getUses())
    if (auto branch = dyn_cast<BranchOpInterface>(edge.getOwner()))
      if (Value passed = branch.getSuccessorOperands(
              edge.getOperandNumber())[argument.getArgNumber()])
        incoming.push_back(passed);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(block->getParentOp())) {
    if (OpOperand *init = loop.getTiedLoopInit(argument))
      incoming.push_back(init->get());
    if (OpOperand *next = loop.getTiedLoopYieldedValue(argument))
      incoming.push_back(next->get());
  }
  return incoming;
}

SmallVector<Operation *> polyperfect::findPureSources(Value value) {
  llvm::SmallSetVector<Value, 8> values;
  llvm::SmallSetVector<Operation *, 6> sources;
  auto addAll = [&](ValueRange more) {
    values.insert(more.begin(), more.end());
  };
  values.insert(value);
  for (size_t k = 0; k < values.size(); ++k) {
    auto result = dyn_cast<OpResult>(values[k]);
    if (!result) {
      addAll(findIncoming(cast<BlockArgument>(values[k])));
      continue;
    }
    Operation *op = result.getOwner();
    if (op->getNumRegions() == 0) {
      if (isMemoryEffectFree(op) && sources.insert(op))
        addAll(op->getOperands());
      continue;
    }
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
      if (OpOperand *init = loop.getTiedLoopInit(result))
        values.insert(init->get());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        if (!block.empty() &&
            block.back().getNumOperands() == op->getNumResults())
          values.insert(block.back().getOperand(result.getResultNumber()));
  }
  return sources.takeVector();
}

bool polyperfect::mayComeFromNegative(Value value) {
  return llvm::any_of(findPureSources(value), readsUnsigned);
}

bool polyperfect::mayBePoison(Value value) {
  return llvm::any_of(findPureSources(value), mayYieldPoison);
}

static bool anyWithin(Operation *op, function_ref<bool(Operation *)> test) {
  auto visit = [&](Operation *inner) {
    return test(inner) ? WalkResult::interrupt() : WalkResult::advance();
  };
  return op->walk(visit).wasInterrupted();
}

bool polyperfect::mayTrap(Operation *op) {
  return anyWithin(op, [](Operation *inner) {
    return !isa<affine::AffineYieldOp, scf::YieldOp>(inner) &&
           !isSafeToSpeculate(inner);
  });
}

bool polyperfect::mayNotReturn(Operation *op, const Calls *calls) {
  return anyWithin(op, [&](Operation *inner) {
    if (isa<scf::WhileOp>(inner) || inner->getNumSuccessors() > 0)
      return true;
    // `cf.assert` declares a write that names no buffer.
    return !isa<affine::AffineLoadOp, affine::AffineStoreOp>(inner) &&
           hasOpaqueEffect(inner) && !(calls && calls->getBody(inner));
  });
}

static constexpr StringLiteral kAlignment = "alignment";

void polyperfect::copyAlignment(Operation *added, Operation *original) {
  if (Attribute alignment = original->getAttr(kAlignment))
    added->setAttr(kAlignment, alignment);
}

void polyperfect::intersectAttributes(Operation *merged, Operation *other) {
  auto mine = merged->getAttrOfType<IntegerAttr>(kAlignment);
  auto theirs = other->getAttrOfType<IntegerAttr>(kAlignment);
  for (NamedAttribute attribute : merged->getAttrDictionary()) {
    StringAttr name = attribute.getName();
    if (name == "map" || other->getAttr(name) == attribute.getValue())
      continue;
    if (name == "nontemporal")
      merged->setAttr(name, BoolAttr::get(merged->getContext(), false));
    else
      merged->removeAttr(name);
  }
  if (mine && theirs) {
    merged->setAttr(kAlignment,
                    mine.getInt() < theirs.getInt() ? mine : theirs);
  } else if (IntegerAttr stated = mine ? mine : theirs) {
    // The other access has the alignment of its type, which the target decides
    // but which is never more than its size.
    Type type = merged->getNumResults() > 0 ? merged->getResult(0).getType()
                                            : merged->getOperand(0).getType();
    if (!isPlainData(type) ||
        uint64_t(stated.getInt()) <
            DataLayout::closest(merged).getTypeSize(type).getKnownMinValue())
      merged->setAttr(kAlignment, stated);
  }
}
