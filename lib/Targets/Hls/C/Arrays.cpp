#include "Targets/Hls/C/Arrays.h"

#include "Compatibility.h"

#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;

namespace polyperfect::hls {

/// No memory has this many elements.
static constexpr int64_t kMaxElements = int64_t(1) << 56;

bool isShaped(MemRefType type) {
  return type.getRank() > 0 && type.getLayout().isIdentity() &&
         llvm::all_of(type.getShape().drop_front(),
                      [](int64_t size) { return size > 0; });
}

std::string writeExtents(ArrayRef<int64_t> shape) {
  std::string text;
  for (int64_t size : shape)
    text += size > 0 ? "[" + std::to_string(size) + "]" : "[]";
  return text;
}

Expression anyPointer(MemRefType type, unsigned indexWidth) {
  Expression pointer{"", CType::Pointer};
  pointer.pointee = getTypeName(type.getElementType(), indexWidth);
  return pointer;
}

/// The offset, then the strides.
static SmallVector<int64_t> getLayout(MemRefType type) {
  SmallVector<int64_t> numbers;
  int64_t offset = 0;
  if (failed(getStrides(type, numbers, offset)))
    throw Untranslatable{"the layout of " + llvm::to_string(type) +
                         " has no strides; run --normalize-memrefs first"};
  numbers.insert(numbers.begin(), offset);
  return numbers;
}

/// The next of `dynamic` stands for a number that a type leaves open.
static Expression takeNumber(int64_t number, ArrayRef<Expression> &dynamic) {
  if (!ShapedType::isDynamic(number))
    return literal(number);
  Expression next = dynamic.front();
  dynamic = dynamic.drop_front();
  return next;
}

Array Array::ofVariable(Expression root, MemRefType type,
                        ArrayRef<Expression> dynamicSizes) {
  Array array;
  array.name = root.text;
  array.root = std::move(root);
  array.shape.emplace(type.getShape());
  array.offsets.resize(type.getRank());
  for (auto [k, size] : llvm::enumerate(type.getShape()))
    array.dimensions.push_back(
        {takeNumber(size, dynamicSizes), literal(1), unsigned(k)});
  return array;
}

Array Array::ofParts(MemRefType type, ArrayRef<Expression> parts) {
  Array array;
  array.root = parts.front();
  array.name = array.root.text;
  array.offsets.resize(1);
  parts = parts.drop_front();
  for (int64_t size : type.getShape())
    array.dimensions.push_back({takeNumber(size, parts), {}});
  if (type.getLayout().isIdentity()) {
    Expression stride = literal(1);
    for (Dimension &dimension : llvm::reverse(array.dimensions)) {
      dimension.stride = stride;
      stride = multiply(dimension.size, stride);
    }
    return array;
  }
  SmallVector<int64_t> layout = getLayout(type);
  array.offsets[0] = takeNumber(layout[0], parts);
  for (auto [k, dimension] : llvm::enumerate(array.dimensions))
    dimension.stride = takeNumber(layout[k + 1], parts);
  return array;
}

SmallVector<std::string> Array::getSuffixes(MemRefType type) {
  SmallVector<std::string> suffixes = {""};
  for (auto [k, size] : llvm::enumerate(type.getShape()))
    if (ShapedType::isDynamic(size))
      suffixes.push_back("_size" + std::to_string(k));
  if (!type.getLayout().isIdentity())
    for (auto [k, number] : llvm::enumerate(getLayout(type)))
      if (ShapedType::isDynamic(number))
        suffixes.push_back(k == 0 ? "_offset"
                                  : "_stride" + std::to_string(k - 1));
  return suffixes;
}

SmallVector<Expression> Array::getParts(MemRefType type) const {
  Array flat = flatten();
  SmallVector<Expression> parts = {flat.root};
  for (auto [size, dimension] : llvm::zip(type.getShape(), dimensions))
    if (ShapedType::isDynamic(size))
      parts.push_back(dimension.size);
  if (!type.getLayout().isIdentity())
    for (auto [k, number] : llvm::enumerate(getLayout(type)))
      if (ShapedType::isDynamic(number))
        parts.push_back(k == 0 ? flat.offsets[0].write()
                               : flat.dimensions[k - 1].stride);
  return parts;
}

Expression Array::asShaped(MemRefType type) const {
  ArrayRef<int64_t> row = type.getShape().drop_front();
  if (shape && !shape->empty() && !isConstant &&
      ArrayRef(*shape).drop_front() == row)
    return root;
  Expression pointer = flatten().root;
  return row.empty() ? pointer
                     : prefix("(" + root.pointee.str() + " (*)" +
                                  writeExtents(row) + ")",
                              pointer);
}

Array Array::flatten() const {
  if (!shape)
    return *this;
  Array flat = *this;
  flat.shape.reset();
  if (shape->empty())
    flat.root = prefix("&", root);
  if (shape->size() > 1 || isConstant)
    flat.root = prefix("(" + root.pointee.str() + " *)", flat.root);
  flat.root.pointee = root.pointee;
  SmallVector<Expression> weights(std::max<size_t>(shape->size(), 1),
                                  literal(1));
  for (size_t k = weights.size(); --k > 0;)
    weights[k - 1] = multiply(weights[k], literal((*shape)[k]));
  flat.offsets.assign(1, {});
  for (auto [offset, weight] : llvm::zip(offsets, weights))
    flat.offsets[0].add(offset, weight);
  for (Dimension &dimension : flat.dimensions)
    dimension.stride = multiply(dimension.stride,
                                weights[std::exchange(dimension.subscript, 0)]);
  return flat;
}

Expression Array::getElement(ArrayRef<Sum> indices) const {
  Expression element = root;
  element.text = bind(root, Precedence::Postfix);
  element.precedence = Precedence::Postfix;
  for (auto [k, offset] : llvm::enumerate(offsets)) {
    Sum sum = offset;
    for (auto [index, dimension] : llvm::zip(indices, dimensions))
      if (dimension.subscript == k)
        sum.add(index, dimension.stride);
    // An access is within its bounds, which spares most casts.
    int64_t extent = shape && (*shape)[k] > 0 ? (*shape)[k] : kMaxElements;
    Expression subscript = sum.write({shape ? 0 : -extent, extent});
    element.text += "[" + subscript.text + "]";
    element.include(subscript);
  }
  return element;
}

} // namespace polyperfect::hls
