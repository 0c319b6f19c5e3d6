#include "Validate/Interpret/Memory.h"

#include "Compatibility.h"
#include "Validate/Lift/Behaviour.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace polyperfect::validate;

/// Bounds the memory of a run that allocates or takes views in a loop.
static constexpr size_t kMaxViews = 200'000;

Scalar Storage::readInitial(int64_t position) const {
  if (initial == Content::Arbitrary)
    return makeArbitraryScalar(elementType, mix(seed, position), small);
  return initial == Content::Unknown
             ? Scalar()
             : makeGarbage(elementType, mix(seed, position));
}

Cell Storage::read(int64_t position) const {
  auto found = written.find(position);
  return found == written.end() ? Cell{readInitial(position)} : found->second;
}

std::string Storage::nameCell(int64_t position) const {
  auto dims = llvm::to_vector(llvm::seq<size_t>(layout.shape.size()));
  llvm::sort(dims, [&](size_t a, size_t b) {
    return std::tuple(layout.strides[b], layout.shape[b], a) <
           std::tuple(layout.strides[a], layout.shape[a], b);
  });
  SmallVector<std::string> subscripts(dims.size());
  position -= layout.offset;
  for (size_t dim : dims) {
    int64_t stride = layout.strides[dim];
    int64_t subscript = stride != 0 ? position / stride : 0;
    subscripts[dim] = std::to_string(subscript);
    position -= subscript * stride;
  }
  return name + "[" + llvm::join(subscripts, ", ") + "]";
}

int64_t Layout::getSpan() const {
  int64_t last = offset;
  for (auto [size, stride] : llvm::zip(shape, strides))
    last += std::max<int64_t>(size - 1, 0) * stride;
  return llvm::is_contained(shape, 0) ? 0 : last + 1;
}

/// Nothing unless `type` has strides that are not negative. Dynamic strides
/// leave no gap, and a dynamic offset is 0.
static std::optional<Layout> chooseLayout(MemRefType type,
                                          ArrayRef<int64_t> shape) {
  Layout layout{0, {shape.begin(), shape.end()}, {}};
  if (failed(polyperfect::getStrides(type, layout.strides, layout.offset)))
    return std::nullopt;
  if (ShapedType::isDynamic(layout.offset))
    layout.offset = 0;
  std::optional<int64_t> span = 1;
  for (bool isDynamic : {false, true}) {
    for (size_t dim = shape.size(); dim-- > 0;) {
      int64_t &stride = layout.strides[dim];
      if (ShapedType::isDynamic(stride) != isDynamic)
        continue;
      if (isDynamic)
        stride = *span;
      span = llvm::checkedMulAdd(std::max<int64_t>(shape[dim] - 1, 0), stride,
                                 *span);
      if (stride < 0 || !span)
        return std::nullopt;
    }
  }
  if (layout.offset < 0 || !llvm::checkedAdd(layout.offset, *span))
    return std::nullopt;
  return layout;
}

static Layout getLayout(MemRefType type, ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    trap("allocates a negative size");
  std::optional<Layout> layout = chooseLayout(type, shape);
  if (!layout)
    abandon("a buffer is too large, or its layout is not understood");
  return *layout;
}

void Memory::reseed(Storage &buffer) const {
  buffer.seed =
      mix(mix(inputs.seed, meddlings), llvm::xxh3_64bits(buffer.name));
}

Storage &Memory::addBuffer(std::string name, Type elementType,
                           const Layout &layout, Storage::Content initial) {
  Storage &buffer = buffers.emplace_back();
  buffer.small = inputs.seed % 2 == 0;
  buffer.name = std::move(name);
  buffer.elementType = elementType;
  buffer.layout = layout;
  buffer.initial = initial;
  buffer.isShared = initial == Storage::Content::Arbitrary;
  reseed(buffer);
  return buffer;
}

Scalar Memory::addView(View view) {
  if (views.size() == kMaxViews)
    abandon("too many buffers");
  views.push_back(std::move(view));
  return Scalar::known(static_cast<int64_t>(views.size()) - 1);
}

Scalar Memory::addWholeView(size_t buffer, MemRefType type,
                            const Layout &layout) {
  return addView({layout, buffer, type.getLayout().isIdentity()});
}

Scalar Memory::makeArgument(MemRefType type, unsigned position, bool noAlias) {
  SmallVector<int64_t> shape(type.getShape());
  for (int64_t &size : shape)
    if (ShapedType::isDynamic(size))
      size = inputs.dynamicExtent;
  Layout layout = getLayout(type, shape);
  size_t buffer = buffers.size();
  if (inputs.overlapping && !noAlias && type.getLayout().isIdentity() &&
      !llvm::is_contained(inputs.separate, position)) {
    Type key = MemRefType::Builder(type).setShape({});
    buffer = sharedArguments.try_emplace(key, buffer).first->second;
  }
  if (buffer == buffers.size())
    addBuffer("%arg" + std::to_string(position), type.getElementType(), layout,
              Storage::Content::Arbitrary);
  buffers[buffer].isShared = !noAlias;
  return addWholeView(buffer, type, layout);
}

Scalar Memory::getGlobal(MemRefType type, StringRef symbol, bool isConstant) {
  auto [entry, isNew] = globals.try_emplace(symbol);
  if (!isNew)
    return entry->second;
  Layout layout = getLayout(type, type.getShape());
  Storage &buffer = addBuffer("@" + symbol.str(), type.getElementType(), layout,
                              isConstant ? Storage::Content::Unknown
                                         : Storage::Content::Arbitrary);
  buffer.isConstant = isConstant;
  buffer.canBeFreed = false;
  return entry->second = addWholeView(buffers.size() - 1, type, layout);
}

Scalar Memory::allocate(MemRefType type, ArrayRef<int64_t> dynamicSizes,
                        Operation *heapAllocation) {
  SmallVector<int64_t> shape(type.getShape());
  const int64_t *next = dynamicSizes.begin();
  for (int64_t &size : shape)
    if (ShapedType::isDynamic(size))
      size = *next++;
  // Symbols would fix the dynamic parts of the layout.
  if (!type.getLayout().isIdentity() &&
      type.getLayout().getAffineMap().getNumSymbols() != 0)
    abandon("a layout is not understood");
  Layout layout = getLayout(type, shape);
  Storage &buffer =
      addBuffer("", type.getElementType(), layout, Storage::Content::Garbage);
  buffer.heapAllocation = heapAllocation;
  buffer.canBeFreed = heapAllocation != nullptr;
  return addWholeView(buffers.size() - 1, type, layout);
}

void Memory::release(Scalar memref, bool isOnStack) {
  Storage &buffer = getLiveBuffer(memref);
  if (!isOnStack && !buffer.canBeFreed)
    trap("frees memory that is not on the heap");
  buffer.live = false;
  buffer.written.clear();
}

const Memory::View &Memory::getView(Scalar memref) const {
  if (memref.kind == Scalar::Kind::Poison)
    trap("uses an undefined memref");
  if (!memref.isKnown())
    abandon("a memref is of unknown origin");
  return views[memref.bits];
}

Storage &Memory::getLiveBuffer(Scalar memref) {
  Storage &buffer = buffers[getView(memref).buffer];
  if (!buffer.live)
    trap("uses a buffer that no longer exists");
  return buffer;
}

ArrayRef<int64_t> Memory::getShape(Scalar memref) const {
  return getView(memref).shape;
}

Scalar Memory::makeSubview(Scalar memref, ArrayRef<int64_t> offsets,
                           ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides,
                           const llvm::SmallBitVector &dropped) {
  const View &source = getView(memref);
  View view{{source.offset, {}, {}}, source.buffer, false};
  for (unsigned dim = 0; dim < offsets.size(); ++dim) {
    int64_t extent = source.shape[dim], span = 0;
    // Whether such a view is itself an error is left open.
    if (offsets[dim] < 0 || offsets[dim] >= extent || sizes[dim] < 0 ||
        strides[dim] < 1 || strides[dim] > extent ||
        llvm::MulOverflow(sizes[dim] - 1, strides[dim], span) ||
        span >= extent - offsets[dim])
      return {};
    view.offset += offsets[dim] * source.strides[dim];
    if (dropped.test(dim))
      continue;
    view.shape.push_back(sizes[dim]);
    view.strides.push_back(sizes[dim] > 1 ? strides[dim] * source.strides[dim]
                                          : 0);
  }
  return addView(std::move(view));
}

Scalar Memory::cast(Scalar memref, MemRefType type) const {
  const View &view = getView(memref);
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  auto fits = [](int64_t stated, int64_t actual) {
    return ShapedType::isDynamic(stated) || stated == actual;
  };
  if (!llvm::all_of_zip(type.getShape(), view.shape, fits))
    return {};
  if (type.getLayout().isIdentity())
    strides.assign(getLayout(type, view.shape).strides);
  else if (failed(polyperfect::getStrides(type, strides, offset)))
    return {};
  for (auto [size, stated, actual] :
       llvm::zip(view.shape, strides, view.strides))
    if (size > 1 && !fits(stated, actual))
      return {};
  return fits(offset, view.offset) ? memref : Scalar();
}

std::pair<size_t, int64_t> Memory::locate(Scalar memref,
                                          ArrayRef<int64_t> subscripts,
                                          uint64_t alignment) {
  const Storage &buffer = getLiveBuffer(memref);
  const View &view = getView(memref);
  int64_t position = view.offset;
  for (size_t dim = 0; dim < subscripts.size(); ++dim) {
    if (subscripts[dim] < 0 || subscripts[dim] >= view.shape[dim])
      trap("accesses memory out of bounds");
    position += subscripts[dim] * view.strides[dim];
  }
  // Only the caller's buffers are ours to place.
  if (alignment > 1 &&
      position * getNaturalAlignment(buffer.elementType) % alignment != 0) {
    if (!StringRef(buffer.name).starts_with("%"))
      abandon("an access may be misaligned");
    trap("accesses memory at an address that lacks the stated alignment");
  }
  return {view.buffer, position};
}

/// A hash of the cells that no longer hold their initial value; 0 for none.
static std::optional<uint64_t> hashChanges(const Storage &buffer,
                                           uint64_t &work) {
  work += buffer.written.size();
  uint64_t hash = 0;
  for (const auto &[position, cell] : buffer.written) {
    if (!cell.value.isCertain())
      return std::nullopt;
    Scalar initial = buffer.readInitial(position);
    if (!initial.isCertain() || initial.bits != cell.value.bits)
      hash += mix(mix(buffer.seed, position), cell.value.bits);
  }
  return hash;
}

Scalar Memory::digest(Scalar memref, uint64_t &work) {
  if (!memref.isKnown() || !getView(memref).isWhole)
    return {};
  const Storage &buffer = getLiveBuffer(memref);
  if (ArrayRef<int64_t>(buffer.layout.shape) != getShape(memref) ||
      (buffer.initial != Storage::Content::Arbitrary &&
       static_cast<int64_t>(buffer.written.size()) != buffer.layout.getSpan()))
    return {};
  std::optional<uint64_t> hash = hashChanges(buffer, work);
  return hash ? Scalar::known(static_cast<int64_t>(*hash + buffer.seed))
              : Scalar();
}

Scalar Memory::meddle(uint64_t &work) {
  ++meddlings;
  work += buffers.size();
  uint64_t sum = 0;
  bool isKnown = true;
  for (Storage &buffer : buffers) {
    if (!buffer.isShared)
      continue;
    std::optional<uint64_t> hash = hashChanges(buffer, work);
    isKnown &= hash.has_value();
    sum += hash.value_or(0);
    buffer.written.clear();
    reseed(buffer);
  }
  return isKnown ? Scalar::known(static_cast<int64_t>(sum)) : Scalar();
}

// Only the caller's buffers are ours to place.
Scalar Memory::assumeAlignment(Scalar memref, uint64_t alignment) const {
  const View &view = getView(memref);
  const Storage &buffer = buffers[view.buffer];
  if (alignment > getNaturalAlignment(buffer.elementType) &&
      (view.offset != 0 || !StringRef(buffer.name).starts_with("%")))
    abandon("a memref may be misaligned");
  return memref;
}
