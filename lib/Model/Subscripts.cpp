#include "Model/Subscripts.h"

#include "polyhedral/Analysis/Footprint.h"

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

bool polyperfect::isOneToOne(Type type, uint64_t maxOperations) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || memref.getLayout().isIdentity())
    return bool(memref);
  AffineMap layout = memref.getLayout().getAffineMap();
  poly::Parameters parameters(layout.getNumSymbols());
  poly::Prover prover({}, parameters, maxOperations);
  return poly::tryToProve(prover, [&] {
    // Two elements with one address: the first `rank` loops, and the next.
    unsigned rank = memref.getRank();
    std::vector<Expr> both = poly::loopCounters(2 * rank);
    std::vector<Expr> second(both.begin() + rank, both.end());
    poly::Condition collide;
    for (auto [k, index] : llvm::enumerate(both)) {
      collide.add(poly::atLeast(index, 0));
      if (!memref.isDynamicDim(k % rank))
        collide.add(poly::below(index, memref.getDimSize(k % rank)));
    }
    for (AffineExpr result : layout.getResults())
      if (std::optional<Expr> part = fromAffineExpr(result))
        collide.add(poly::equal(*part, part->substitute(second)));
    return llvm::all_of(llvm::seq(rank), [&](unsigned k) {
      return prover.isEmpty(collide & poly::below(both[k], second[k]));
    });
  });
}

Subscripts polyperfect::readSubscripts(const ElementAccess &access,
                                       Value buffer, IndexReader &reader,
                                       bool &mayWrap) try {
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
  for (Value memref = reader.getActual(access.memref); memref != buffer;
       memref = reader.getActual(memref)) {
    if (Value same = getSameElements(memref)) {
      memref = same;
      continue;
    }
    auto view = memref.getDefiningOp<ViewLikeOpInterface>();
    if (!view || mayWrap)
      return {};
    Operation *op = view;
    memref = view.getViewSource();
    if (auto subview = dyn_cast<memref::SubViewOp>(op))
      subscripts = undo(subview, subscripts, reader);
    else if (auto expand = dyn_cast<memref::ExpandShapeOp>(op))
      subscripts = undo(expand, subscripts);
    else if (auto collapse = dyn_cast<memref::CollapseShapeOp>(op))
      subscripts = undo(collapse, subscripts);
    else
      return {};
  }
  return subscripts;
} catch (const poly::Overflow &) {
  return {};
}
