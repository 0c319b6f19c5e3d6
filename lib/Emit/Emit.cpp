#include "Emit/Emit.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"
#include "Emit/BodyWriter.h"
#include "Emit/LoopAttributes.h"
#include "Emit/OwnCells.h"

#include "Model/Claims.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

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
    registers.enterNest(perfect);
    body.writeEntry([&] { writeLoops(perfect.numEnclosing); });
    registers.leaveNest();
    statements.foldSubscripts();
    if (band.empty())
      return nullptr;
    restoreOptions(rewriter, model.loops, band);
    return band.front();
  }

private:
  BoundMap writeBound(const std::vector<poly::Expr> &bounds) {
    if (hasPlainBounds && !bounds.front().isConstant())
      return {rewriter.getSymbolIdentityMap(),
              {invariants.compute(bounds.front())}};
    return invariants.bind(bounds, statements.getCounters());
  }

  AffineForOp createLoop(const poly::Loop &range, ValueRange inits) {
    SmallVector<Operation *> sources;
    SmallVector<Location> locations;
    for (unsigned source : range.sources) {
      sources.push_back(model.loops[source]);
      locations.push_back(sources.back()->getLoc());
    }
    AffineForOp first = model.loops[sources.empty() ? 0 : range.sources[0]];
    BoundMap lower = writeBound(range.lower), upper = writeBound(range.upper);
    auto loop = create<AffineForOp>(
        rewriter,
        locations.size() > 1 ? rewriter.getFusedLoc(locations) : first.getLoc(),
        lower.operands, lower.map, upper.operands, upper.map, range.step, inits,
        [](OpBuilder &, Location, Value, ValueRange) {});
    loop->setDiscardableAttrs(mergeAttributes(sources));
    loop.getInductionVar().setLoc(first.getInductionVar().getLoc());
    return loop;
  }

  static bool hasInputRange(const poly::Loop &loop, const poly::Node &input) {
    if (input.isLoop() && input.loop.sources == loop.sources)
      return input.loop.hasSameRange(loop);
    return llvm::any_of(input.children, [&](const poly::Node &child) {
      return hasInputRange(loop, child);
    });
  }

  void keepTrueClaims(AffineForOp loop, unsigned level) const {
    if (loop->getDiscardableAttrDictionary().empty())
      return;
    // The iterations now share each buffer that they used to allocate.
    if (!llvm::is_contained(perfect.independentLevels, level) ||
        !model.localBuffers.empty())
      dropClaims(loop, Claim::Independence);
    if (!hasInputRange(perfect.loops[level], model.scop.root))
      dropClaims(loop, Claim::TripCount);
  }

  /// Where the body restarts the innermost loop's registers, poison shows that
  /// their first values do not matter.
  SmallVector<Value> getInits(ArrayRef<unsigned> carried, unsigned level) {
    if (perfect.restartsInBody && level + 1 == perfect.loops.size())
      for (unsigned storage : carried)
        if (!registers[storage] && isPlainData(model.getScalarType(storage))) {
          OpBuilder::InsertionGuard guard(rewriter);
          rewriter.setInsertionPoint(model.loops.front());
          registers[storage] =
              create<ub::PoisonOp>(rewriter, model.loops.front()->getLoc(),
                                   model.getScalarType(storage));
        }
    return registers.get(carried);
  }

  void writeLoops(unsigned level) {
    for (const poly::BandStatement &start : perfect.starts)
      if (start.level == level)
        statements.write(start);
    if (level == perfect.loops.size()) {
      registers.enterBody(statements.getCounters());
      body.write();
      registers.leaveBody();
      return;
    }
    SmallVector<unsigned> carried;
    for (const poly::Carried &one : perfect.carried)
      if (one.level <= level && !registers.isInScratch(one.storage))
        carried.push_back(one.storage);
    AffineForOp loop =
        createLoop(perfect.loops[level], getInits(carried, level));
    keepTrueClaims(loop, level);
    band.push_back(loop);
    registers.set(carried, loop.getRegionIterArgs());
    statements.enter(loop);
    writeLoops(level + 1);
    create<AffineYieldOp>(rewriter, loop.getLoc(), registers.get(carried));
    registers.set(carried, loop.getResults());
    rewriter.setInsertionPointAfter(loop);
  }

  RewriterBase &rewriter;
  const NestModel &model;
  const poly::PerfectNest &perfect;
  Invariants &invariants;
  Registers &registers;
  StatementWriter statements;
  BodyWriter body;
  bool hasPlainBounds;
  SmallVector<AffineForOp> band;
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
  const poly::Nests &written = plan.shifted ? *plan.shifted : plan;
  Invariants invariants(rewriter, model, written.parameters);
  Registers registers(rewriter, model, written, invariants);
  auto results = llvm::map_to_vector(root.getResults(), [&](Value result) {
    return model.registers.lookup(result);
  });
  registers.set(results, root.getInits());

  SmallVector<AffineForOp> nests;
  for (const poly::PerfectNest &perfect : written.nests)
    if (AffineForOp nest = NestWriter(rewriter, model, perfect, invariants,
                                      registers, hasPlainBounds)
                               .write())
      nests.push_back(nest);
  registers.freeArrays();
  invariants.freeBuffers();
  separateCells(rewriter, model, nests);
  rewriter.replaceOp(root, registers.get(results));
  for (Operation *load : registers.getEagerLoads())
    if (load->use_empty())
      rewriter.eraseOp(load);
  return nests;
}
