#include "Emit/Emit.h"

#include "Compatibility.h"
#include "Emit/BodyWriter.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

/// Writes the loops of one perfect nest, which carry its registers.
class NestWriter {
public:
  NestWriter(RewriterBase &rewriter, const NestModel &model,
             const poly::PerfectNest &perfect, Invariants &invariants,
             Registers &registers, bool hasPlainBounds)
      : rewriter(rewriter), model(model), perfect(perfect),
        invariants(invariants), registers(registers),
        statements(rewriter, model, invariants, registers),
        body(rewriter, model, perfect, invariants, registers, statements),
        hasPlainBounds(hasPlainBounds) {}

  /// Null if the nest never runs.
  AffineForOp write() {
    AffineForOp root;
    body.writeEntry([&] { root = writeLoops(perfect.numEnclosing); });
    statements.foldSubscripts();
    forgetPrivateRegisters();
    return root;
  }

private:
  BoundMap writeBound(const std::vector<poly::Expr> &bounds) {
    if (hasPlainBounds && !bounds.front().isConstant())
      return {rewriter.getSymbolIdentityMap(),
              {invariants.compute(bounds.front())}};
    return invariants.bind(bounds, statements.getCounters());
  }

  /// Where loops are merged, the first one's attributes win.
  AffineForOp createLoop(const poly::Loop &range, ValueRange inits) {
    SmallVector<Location> locations;
    NamedAttrList attributes;
    for (unsigned source : llvm::reverse(range.sources)) {
      locations.insert(locations.begin(), model.loops[source]->getLoc());
      for (NamedAttribute attribute :
           model.loops[source]->getDiscardableAttrs())
        attributes.set(attribute.getName(), attribute.getValue());
    }
    AffineForOp first =
        model.loops[range.sources.empty() ? 0 : range.sources.front()];
    BoundMap lower = writeBound(range.lower), upper = writeBound(range.upper);
    auto loop = create<AffineForOp>(
        rewriter,
        locations.size() > 1 ? rewriter.getFusedLoc(locations) : first.getLoc(),
        lower.operands, lower.map, upper.operands, upper.map, range.step, inits,
        [](OpBuilder &, Location, Value, ValueRange) {});
    loop->setDiscardableAttrs(attributes);
    loop.getInductionVar().setLoc(first.getInductionVar().getLoc());
    return loop;
  }

  AffineForOp writeLoops(unsigned level) {
    for (const poly::BandStatement &start : perfect.starts)
      if (start.level == level)
        statements.write(start);
    if (level == perfect.loops.size()) {
      body.write();
      return nullptr;
    }
    SmallVector<unsigned> carried;
    for (const poly::Carried &one : perfect.carried)
      if (one.level <= level)
        carried.push_back(one.storage);
    AffineForOp loop = createLoop(perfect.loops[level], registers.get(carried));
    registers.set(carried, loop.getRegionIterArgs());
    statements.enter(loop);
    writeLoops(level + 1);
    create<AffineYieldOp>(rewriter, loop.getLoc(), registers.get(carried));
    registers.set(carried, loop.getResults());
    rewriter.setInsertionPointAfter(loop);
    return loop;
  }

  void forgetPrivateRegisters() {
    for (unsigned storage = 0; storage < model.storageValues.size(); ++storage)
      if (model.scop.isPrivate(storage))
        registers[storage] = nullptr;
  }

  RewriterBase &rewriter;
  const NestModel &model;
  const poly::PerfectNest &perfect;
  Invariants &invariants;
  Registers &registers;
  StatementWriter statements;
  BodyWriter body;
  bool hasPlainBounds;
};

} // namespace

SmallVector<AffineForOp> polyperfect::emit(RewriterBase &rewriter,
                                           const NestModel &model,
                                           const poly::Plan &plan,
                                           bool hasPlainBounds) {
  AffineForOp root = model.loops.front();
  OpBuilder::InsertionGuard guard(rewriter);
  // After the old nest, since what is hoisted goes before it.
  rewriter.setInsertionPointAfter(root);
  Invariants invariants(rewriter, model, plan.parameters);
  Registers registers(rewriter, model, plan, invariants);
  auto results = llvm::map_to_vector(root.getResults(), [&](Value result) {
    return model.registers.lookup(result);
  });
  registers.set(results, root.getInits());

  SmallVector<AffineForOp> nests;
  for (const poly::PerfectNest &perfect : plan.nests)
    if (AffineForOp nest = NestWriter(rewriter, model, perfect, invariants,
                                      registers, hasPlainBounds)
                               .write())
      nests.push_back(nest);
  registers.freeArrays();
  rewriter.replaceOp(root, registers.get(results));
  return nests;
}
