#include "Model/Subscripts.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;
using Subscripts = std::vector<std::optional<Expr>>;

/// Subscripts are optional, so they must leave room for the symbols of bounds.
static constexpr size_t kMaxSymbols = 64;

static Subscripts undo(memref::SubViewOp view, const Subscripts &subscripts,
                       IndexReader &reader) {
  llvm::SmallBitVector dropped = view.getDroppedDims();
  Subscripts source;
  auto next = subscripts.begin();
  for (auto [offset, stride] :
       llvm::zip(view.getMixedOffsets(), view.getMixedStrides())) {
    std::optional<Expr> start = reader.readAffine(offset);
    std::optional<Expr> index = dropped[source.size()] ? Expr(0) : *next++;
    std::optional<int64_t> step = getConstantIntValue(stride);
    source.push_back(start && index && step
                         ? std::optional(*start + *index * *step)
                         : std::nullopt);
  }
  return source;
}

static Subscripts undo(memref::ExpandShapeOp view,
                       const Subscripts &subscripts) {
  Subscripts source;
  for (const ReassociationIndices &group : view.getReassociationIndices()) {
    std::optional<Expr> sum = subscripts[group.front()];
    for (int64_t dimension : llvm::drop_begin(group)) {
      int64_t size = view.getResultType().getDimSize(dimension);
      const std::optional<Expr> &index = subscripts[dimension];
      sum = sum && index && size > 0 ? std::optional(*sum * size + *index)
                                     : std::nullopt;
    }
    source.push_back(sum);
  }
  return source;
}

static Subscripts undo(memref::CollapseShapeOp view,
                       const Subscripts &subscripts) {
  Subscripts source(view.getSrcType().getRank());
  for (auto [group, index] :
       llvm::zip(view.getReassociationIndices(), subscripts)) {
    std::optional<Expr> rest = index;
    for (int64_t dimension : llvm::reverse(llvm::drop_begin(group))) {
      int64_t size = view.getSrcType().getDimSize(dimension);
      if (rest && size > 0)
        source[dimension] = rest->mod(size);
      rest = source[dimension] ? std::optional(rest->floorDiv(size))
                               : std::nullopt;
    }
    source[group.front()] = rest;
  }
  return source;
}

/// Whether each element has one list of subscripts.
static bool isInjective(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || memref.getLayout().isIdentity())
    return bool(memref);
  auto layout = dyn_cast<StridedLayoutAttr>(memref.getLayout());
  if (!layout)
    return false;
  // Each stride must step over all that the later dimensions span.
  std::optional<Expr> span = 1;
  for (auto [size, stride] :
       llvm::reverse(llvm::zip(memref.getShape(), layout.getStrides()))) {
    if (!span || stride < span->constant())
      return false;
    span = size > 0 ? std::optional(Expr(stride) * size) : std::nullopt;
  }
  return true;
}

Subscripts polyperfect::readSubscripts(const ElementAccess &access,
                                       IndexReader &reader, bool &mayWrap) try {
  if (reader.getSymbols().size() > kMaxSymbols)
    return {};
  Subscripts subscripts;
  for (AffineExpr result : access.map.getResults()) {
    auto lone = dyn_cast<AffineDimExpr>(result);
    subscripts.push_back(
        lone
            ? reader.readSubscript(access.operands[lone.getPosition()], mayWrap)
            : reader.read(result, access.map.getNumDims(), access.operands));
  }
  Value memref = access.memref;
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>()) {
    Operation *op = view;
    if (mayWrap && !isa<memref::CastOp>(op))
      return {};
    memref = view.getViewSource();
    if (auto subview = dyn_cast<memref::SubViewOp>(op))
      subscripts = undo(subview, subscripts, reader);
    else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op))
      subscripts = undo(expand, subscripts);
    else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op))
      subscripts = undo(collapse, subscripts);
    else if (!isa<memref::CastOp>(op) || !isa<MemRefType>(memref.getType()))
      return {};
  }
  return isInjective(memref.getType()) ? subscripts : Subscripts();
} catch (const poly::Overflow &) {
  return {};
}
