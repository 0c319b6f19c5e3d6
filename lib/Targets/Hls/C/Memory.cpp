// Buffers, their views, and accesses.

#include "Analysis/Effects.h"
#include "Analysis/Lifetimes.h"
#include "Analysis/Ranges.h"
#include "Targets/Hls/C/FunctionWriter.h"
#include "Targets/Hls/C/Integers.h"
#include "Targets/Hls/C/Scalars.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace polyperfect::hls {

static constexpr int64_t kMaxLocalBytes = 1 << 20;

const Array &FunctionWriter::getArray(Value memref) {
  return arrays.find(memref)->second;
}

/// Whether the callee of `call` is done with its arguments when it returns, and
/// frees none. One that we cannot see is taken at its signature.
static bool onlyBorrows(Operation *op, const FileScope &file,
                        llvm::SmallPtrSetImpl<Operation *> &seen) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call ||
      llvm::any_of(call.getResultTypes(), llvm::IsaPred<BaseMemRefType>))
    return false;
  auto callee = cast<func::FuncOp>(
      file.symbols.find(call.getCalleeAttr().getAttr())->second.op);
  if (callee.isExternal() || !seen.insert(callee).second)
    return true;
  return seen.size() < 100 &&
         llvm::all_of(
             callee.getArguments(),
             [&](Value argument) {
               if (!isa<BaseMemRefType>(argument.getType()))
                 return true;
               BufferUses uses = findUses(argument);
               return uses.frees.empty() &&
                      llvm::all_of(uses.escapes, [&](Operation *user) {
                        return onlyBorrows(user, file, seen);
                      });
             });
}

/// Whether nothing uses or frees the buffer of `op` after the end of its block,
/// or under a name that is no view of it.
static bool endsWithBlock(Operation *op, const FileScope &file) {
  BufferUses uses = findUses(op->getResult(0));
  if (isa<memref::AllocaOp>(op) &&
      isa<func::FuncOp, memref::AllocaScopeOp>(op->getParentOp()))
    return true;
  if (llvm::any_of(uses.frees, [&](Operation *free) {
        return free->getBlock() == op->getBlock();
      }))
    return true;
  llvm::SmallPtrSet<Operation *, 8> seen;
  if (llvm::all_of(uses.escapes, [&](Operation *user) {
        return onlyBorrows(user, file, seen);
      }))
    return true;
  // An `alloca` is never freed, so it can leave only by the terminator.
  return isa<memref::AllocaOp>(op) &&
         llvm::none_of(op->getBlock()->getTerminator()->getOperandTypes(),
                       llvm::IsaPred<BaseMemRefType>);
}

void FunctionWriter::writeAllocation(Operation *op) {
  Value buffer = op->getResult(0);
  auto type = cast<MemRefType>(buffer.getType());
  Parts parts = {makeVariable(
      anyPointer(type, indexWidth),
      takeName(getOwnName(buffer), type.getRank() == 0 ? "scalar" : "buffer"))};
  if (Array::getSuffixes(type).size() != 1 + size_t(type.getNumDynamicDims()))
    throw Untranslatable{"the layout of a new buffer must be static"};
  for (Value operand : op->getOperands().take_front(type.getNumDynamicDims())) {
    Expression size = hold(OpFoldResult(operand));
    size.range = size.range.max({0, 0});
    parts.push_back(size.reads.empty() ? literal(int64_t(size.range.least))
                                       : size);
  }
  Array array = Array::ofParts(type, parts);
  // The position after the last element.
  Sum end = array.offsets[0];
  Interval most{1, 1};
  if (type.getLayout().isIdentity()) {
    Expression count = literal(1);
    for (const Array::Dimension &dimension : array.dimensions) {
      count = multiply(count, dimension.size);
      most = most * dimension.size.range;
    }
    end = count;
  } else {
    for (const Array::Dimension &dimension : array.dimensions) {
      if (dimension.stride.range.least < 0)
        throw Untranslatable{"a new buffer must have no negative stride"};
      end.add(extremum(wrapping(dimension.size, '-', literal(1), 64),
                       literal(0), true),
              dimension.stride);
    }
    end.add(literal(1));
    most = end.write().range;
  }
  int64_t bytes = llvm::PowerOf2Ceil(std::max(
                      getWidth(type.getElementType(), indexWidth), 8U)) /
                  8;
  bool isSmall = most.greatest <= kMaxLocalBytes / bytes,
       isScoped = endsWithBlock(op, file);
  Expression &root = parts[0];
  std::string element = root.pointee.str();

  if (isSmall && isScoped) {
    SmallVector<int64_t> extents = {int64_t(most.greatest)};
    std::string text = element + " " + root.text;
    bool isScalar = type.getRank() == 0 && type.getLayout().isIdentity();
    if (isScalar || isShaped(type)) {
      array = Array::ofVariable(root, type, ArrayRef(parts).drop_front());
      extents = llvm::map_to_vector(array.dimensions,
                                    [](const Array::Dimension &own) {
                                      return int64_t(own.size.range.greatest);
                                    });
    }
    if (isScalar)
      text += " = " + zeroOf(type.getElementType(), indexWidth).text;
    else
      extents[0] = std::max<int64_t>(extents[0], 1);
    array.local = root.reads.front();
    current->push_back({text + writeExtents(extents) + ";", {}, array.local});
    arrays[buffer] = std::move(array);
    return;
  }
  if (isa<memref::AllocaOp>(op)) {
    if (!isScoped)
      throw Untranslatable{
          "this buffer outlives its block, which a local array "
          "of C does not; allocate it further out"};
    toFree.push_back(buffer);
  }
  emitWarning(op->getLoc())
      << "this buffer comes from malloc, which HLS tools refuse: "
      << (!isScoped ? "it may outlive its block"
          : type.hasStaticShape()
              ? "it has more than 1 MiB"
              : "its size has no known bound of up to 1 MiB");
  Expression size =
      infix({"sizeof(" + element + ")", CType::UnsignedLong}, "*", end.write());
  Expression memory =
      prefix("(" + element + " *)", call("malloc", size, CType::Pointer));
  declare(root, &memory);
  arrays[buffer] = std::move(array);
}

void FunctionWriter::writeFree(const Array &array) {
  if (array.local)
    return;
  settleLoads();
  current->push_back({"free(" + array.name + ");", array.root.reads});
}

std::optional<Array> FunctionWriter::makeView(Operation *op) {
  if (isa<memref::CastOp, memref::MemorySpaceCastOp>(op))
    return getArray(op->getOperand(0));
  if (!isa<memref::SubViewOp, memref::ReinterpretCastOp, memref::TransposeOp,
           memref::ExpandShapeOp, memref::CollapseShapeOp>(op))
    return std::nullopt;
  Array view = getArray(op->getOperand(0));
  if (isa<memref::ReinterpretCastOp, memref::CollapseShapeOp>(op))
    view = view.flatten();
  auto old = std::exchange(view.dimensions, {});

  if (auto slice = dyn_cast<memref::SubViewOp>(op)) {
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    for (auto [k, own, offset, size, stride] :
         llvm::enumerate(old, slice.getMixedOffsets(), slice.getMixedSizes(),
                         slice.getMixedStrides())) {
      if (!view.offsets.empty())
        view.offsets[own.subscript].add(hold(offset), own.stride);
      if (!dropped[k])
        view.dimensions.push_back(
            {hold(size), multiply(own.stride, hold(stride)), own.subscript});
    }
  } else if (auto cast = dyn_cast<memref::ReinterpretCastOp>(op)) {
    view.offsets[0] = hold(cast.getMixedOffsets().front());
    for (auto [size, stride] :
         llvm::zip(cast.getMixedSizes(), cast.getMixedStrides()))
      view.dimensions.push_back({hold(size), hold(stride)});
  } else if (auto transpose = dyn_cast<memref::TransposeOp>(op)) {
    for (unsigned k = 0; k < old.size(); ++k)
      view.dimensions.push_back(
          old[transpose.getPermutation().getDimPosition(k)]);
  } else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op)) {
    Builder builder(op);
    for (OpFoldResult size : getMixedValues(expand.getStaticOutputShape(),
                                            expand.getOutputShape(), builder))
      view.dimensions.push_back({hold(size), literal(1)});
    for (auto [own, group] : llvm::zip(old, expand.getReassociationIndices()))
      for (int64_t k : llvm::reverse(group)) {
        Array::Dimension &part = view.dimensions[k];
        part = {part.size, own.stride, own.subscript};
        own.stride = multiply(part.size, own.stride);
      }
  } else {
    auto collapse = llvm::cast<memref::CollapseShapeOp>(op);
    bool isDense = collapse.getSrcType().getLayout().isIdentity();
    for (const ReassociationIndices &group :
         collapse.getReassociationIndices()) {
      // The stride of a dimension of one element says nothing.
      Array::Dimension whole = old[group.front()];
      for (int64_t k : llvm::drop_begin(group))
        whole = {hold(multiply(whole.size, old[k].size)),
                 isDense ? old[k].stride
                         : hold(choose(compare(old[k].size, "==", literal(1)),
                                       whole.stride, old[k].stride))};
      view.dimensions.push_back(whole);
    }
  }
  return view;
}

bool FunctionWriter::writeMemory(Operation *op) {
  if (mayUseStream(op))
    throw Untranslatable{"a memref in an unknown memory space may be a stream, "
                         "which has no form in C"};
  StringRef name = op->getName().getStringRef();
  if (std::optional<ElementAccess> access = asElementAccess(op)) {
    Parts operands = read(access->operands);
    SmallVector<Sum, 4> indices;
    for (AffineExpr expr : access->map.getResults())
      indices.emplace_back(expr, access->map.getNumDims(), operands);
    const Array &array = getArray(access->memref);
    Expression element = array.getElement(indices);
    if (!access->stored) {
      Expression any = anyOf(op->getResultTypes()[0], indexWidth);
      element.type = any.type;
      element.range = any.range;
      element.readsMemory = true;
      define(op->getResult(0), std::move(element));
      return true;
    }
    // A scalar has a value from the start, which serves for an undefined one.
    if (array.local && array.offsets.empty() &&
        isUndefined(access->stored.getDefiningOp()))
      return true;
    Expression value = read(access->stored);
    if (value.text == element.text)
      return true;
    Statement store = assignment(element, value);
    store.target = array.local;
    settleLoads();
    current->push_back(std::move(store));
  } else if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
    writeAllocation(op);
  } else if (isa<memref::DeallocOp>(op)) {
    writeFree(getArray(op->getOperand(0)));
  } else if (std::optional<Array> view = makeView(op)) {
    arrays[op->getResult(0)] = std::move(*view);
  } else if (name == "memref.distinct_objects" ||
             name == "memref.assume_alignment") {
    for (auto [result, operand] :
         llvm::zip(op->getResults(), op->getOperands()))
      arrays[result] = Array(getArray(operand));
  } else if (auto global = dyn_cast<memref::GetGlobalOp>(op)) {
    const FileSymbol &symbol =
        file.symbols.find(global.getNameAttr().getAttr())->second;
    Expression root = anyPointer(global.getType(), indexWidth);
    root.text = symbol.name;
    Array &array = arrays[global] =
        Array::ofVariable(root, global.getType(), {});
    array.isConstant = cast<memref::GlobalOp>(symbol.op).getConstant();
  } else if (auto dim = dyn_cast<memref::DimOp>(op)) {
    Expression position = hold(OpFoldResult(dim.getIndex())), size = literal(0);
    for (auto [k, own] : llvm::enumerate(getArray(dim.getSource()).dimensions))
      size = k == 0
                 ? own.size
                 : choose(compare(position, "==", literal(k)), own.size, size);
    define(dim, size);
  } else if (isa<memref::RankOp>(op)) {
    define(op->getResult(0),
           literal(getArray(op->getOperand(0)).dimensions.size()));
  } else if (auto metadata = dyn_cast<memref::ExtractStridedMetadataOp>(op)) {
    Array flat = getArray(metadata.getSource()).flatten();
    define(metadata.getOffset(), std::exchange(flat.offsets[0], {}).write());
    for (auto [size, stride, own] : llvm::zip(
             metadata.getSizes(), metadata.getStrides(), flat.dimensions)) {
      define(size, own.size);
      define(stride, own.stride);
    }
    flat.dimensions.clear();
    arrays[metadata.getBaseBuffer()] = std::move(flat);
  } else if (isUndefined(op) && isa<MemRefType>(op->getResultTypes()[0])) {
    auto type = cast<MemRefType>(op->getResultTypes()[0]);
    Parts parts(Array::getSuffixes(type).size(), literal(0));
    parts[0] = anyPointer(type, indexWidth);
    parts[0].text = "((" + parts[0].pointee.str() + " *)0)";
    bindParts(op->getResults(), parts);
  } else {
    return isa<memref::PrefetchOp, affine::AffinePrefetchOp>(op);
  }
  return true;
}

} // namespace polyperfect::hls
