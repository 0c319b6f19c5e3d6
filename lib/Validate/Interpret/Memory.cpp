#include "Validate/Interpret/Memory.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace polyperfect::validate;

/// Bounds the memory of a run that allocates or takes views in a loop.
static constexpr size_t kMaxViews = 200'000;

Scalar Storage::readInitial(int64_t position) const {
  if (initial == Content::Arbitrary)
    return makeArbitraryScalar(elementType, mix(seed, position), small);
  return initial == Content::Unknown ? Scalar() : Scalar::undefined();
}

Cell Storage::read(int64_t position) const {
  auto found = written.find(position);
  return found == written.end() ? Cell{readInitial(position)} : found->second;
}

void Memory::reseed(Storage &buffer) const {
  buffer.seed =
      mix(mix(inputs.seed, meddlings), llvm::xxh3_64bits(buffer.name));
}

size_t Memory::addBuffer(std::string name, Type elementType,
                         ArrayRef<int64_t> shape, Storage::Content initial) {
  Storage &buffer = buffers.emplace_back();
  buffer.small = inputs.seed % 2 == 0;
  buffer.name = std::move(name);
  buffer.elementType = elementType;
  buffer.shape.assign(shape.begin(), shape.end());
  buffer.initial = initial;
  buffer.isShared = initial == Storage::Content::Arbitrary;
  if (buffer.isShared)
    reseed(buffer);
  return buffers.size() - 1;
}

Scalar Memory::addView(View view) {
  if (views.size() == kMaxViews)
    abandon("too many buffers");
  views.push_back(std::move(view));
  return Scalar::known(static_cast<int64_t>(views.size()) - 1);
}

Scalar Memory::addWholeView(size_t buffer, ArrayRef<int64_t> shape) {
  View view{buffer, 0, {shape.begin(), shape.end()}, {}, true};
  view.strides.resize(shape.size());
  int64_t stride = 1;
  for (size_t dim = shape.size(); dim-- > 0;) {
    view.strides[dim] = stride;
    if (shape[dim] < 0)
      trap("allocates a negative size");
    if (llvm::MulOverflow(stride, shape[dim], stride))
      abandon("a buffer is too large");
  }
  return addView(std::move(view));
}

Scalar Memory::makeArgument(MemRefType type, unsigned position, bool noAlias) {
  SmallVector<int64_t> shape(type.getShape());
  for (int64_t &size : shape)
    if (ShapedType::isDynamic(size))
      size = inputs.dynamicExtent;
  size_t buffer = buffers.size();
  if (inputs.overlapping && !noAlias && type.getLayout().isIdentity()) {
    Type key = MemRefType::Builder(type).setShape({});
    buffer = sharedArguments.try_emplace(key, buffer).first->second;
  }
  if (buffer == buffers.size())
    addBuffer("%arg" + std::to_string(position), type.getElementType(), shape,
              Storage::Content::Arbitrary);
  buffers[buffer].isShared = !noAlias;
  return addWholeView(buffer, shape);
}

Scalar Memory::getGlobal(MemRefType type, StringRef symbol, bool isConstant) {
  auto [entry, isNew] = globals.try_emplace(symbol);
  if (isNew)
    entry->second = addWholeView(
        addBuffer("@" + symbol.str(), type.getElementType(), type.getShape(),
                  isConstant ? Storage::Content::Unknown
                             : Storage::Content::Arbitrary),
        type.getShape());
  return entry->second;
}

Scalar Memory::allocate(MemRefType type, ArrayRef<int64_t> dynamicSizes,
                        Operation *heapAllocation) {
  SmallVector<int64_t> shape(type.getShape());
  const int64_t *next = dynamicSizes.begin();
  for (int64_t &size : shape)
    if (ShapedType::isDynamic(size))
      size = *next++;
  size_t buffer =
      addBuffer("", type.getElementType(), shape, Storage::Content::Undefined);
  buffers[buffer].heapAllocation = heapAllocation;
  return addWholeView(buffer, shape);
}

void Memory::release(Scalar memref) {
  Storage &buffer = getLiveBuffer(memref);
  buffer.live = false;
  buffer.written.clear();
}

const Memory::View &Memory::getView(Scalar memref) const {
  if (memref.kind == Scalar::Kind::Undefined)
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
  View view{source.buffer, source.offset, {}, {}, false};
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

int64_t Memory::locate(Scalar memref, ArrayRef<int64_t> subscripts) const {
  const View &view = getView(memref);
  int64_t position = view.offset;
  for (size_t dim = 0; dim < subscripts.size(); ++dim) {
    if (subscripts[dim] < 0 || subscripts[dim] >= view.shape[dim])
      trap("accesses memory out of bounds");
    position += subscripts[dim] * view.strides[dim];
  }
  return position;
}

Scalar Memory::load(Scalar memref, ArrayRef<int64_t> subscripts) {
  return getLiveBuffer(memref).read(locate(memref, subscripts)).value;
}

void Memory::store(Scalar memref, ArrayRef<int64_t> subscripts, Cell cell) {
  int64_t position = locate(memref, subscripts);
  getLiveBuffer(memref).written[position] = cell;
}

/// A hash of the cells that no longer hold their initial value; 0 for none.
static std::optional<uint64_t> hashChanges(const Storage &buffer,
                                           uint64_t &work) {
  work += buffer.written.size();
  uint64_t hash = 0;
  for (const auto &[position, cell] : buffer.written) {
    if (!cell.value.isKnown())
      return std::nullopt;
    Scalar initial = buffer.readInitial(position);
    if (!initial.isKnown() || initial.bits != cell.value.bits)
      hash += mix(mix(buffer.seed, position), cell.value.bits);
  }
  return hash;
}

Scalar Memory::digest(Scalar memref, uint64_t &work) {
  if (!memref.isKnown() || !getView(memref).isWhole)
    return {};
  const Storage &buffer = getLiveBuffer(memref);
  if (ArrayRef<int64_t>(buffer.shape) != getShape(memref) ||
      (buffer.initial != Storage::Content::Arbitrary &&
       static_cast<int64_t>(buffer.written.size()) !=
           ShapedType::getNumElements(buffer.shape)))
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
