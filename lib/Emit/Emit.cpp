#include "Emit/Emit.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"
#include "Emit/BodyWriter.h"
#include "Emit/LoopAttributes.h"
#include "Emit/OwnCells.h"

#include "Analysis/Claims.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

namespace {

/// Creates the loops of a plan, each with an empty body.
class LoopWriter {
public:
  LoopWriter(RewriterBase &rewriter, const NestModel &model,
             Invariants &invariants, bool hasPlainBounds)
      : rewriter(rewriter), model(model), invariants(invariants),
        hasPlainBounds(hasPlainBounds) {}

  /// The loop of `perfect` that comes after those with these `counters`.
  AffineForOp write(const poly::PerfectNest &perfect, ValueRange counters,
                    ValueRange inits) {
    const poly::Loop &range = perfect.loops[counters.size()];
    SmallVector<Operation *> sources;
    SmallVector<Location> locations;
    for (unsigned source : range.sources) {
      sources.push_back(model.loops[source]);
      locations.push_back(sources.back()->getLoc());
    }
    AffineForOp first = model.loops[sources.empty() ? 0 : range.sources[0]];
    BoundMap lower = writeBound(range.lower, counters),
             upper = writeBound(range.upper, counters);
    auto loop = create<AffineForOp>(
        rewriter,
        locations.size() > 1 ? rewriter.getFusedLoc(locations) : first.getLoc(),
        lower.operands, lower.map, upper.operands, upper.map, range.step, inits,
        [](OpBuilder &, Location, Value, ValueRange) {});
    loop->setDiscardableAttrs(mergeAttributes(sources));
    loop.getInductionVar().setLoc(first.getInductionVar().getLoc());
    keepTrueClaims(loop, perfect, counters.size());
    return loop;
  }

private:
  BoundMap writeBound(const std::vector<poly::Expr> &bounds,
                      ValueRange counters) {
    if (hasPlainBounds && !bounds.front().isConstant())
      return {rewriter.getSymbolIdentityMap(),
              {invariants.compute(bounds.front())}};
    return invariants.bind(bounds, counters);
  }

  static bool hasInputRange(const poly::Loop &loop, const poly::Node &input) {
    if (input.isLoop() && input.loop.sources == loop.sources)
      return input.loop.hasSameRange(loop);
    return llvm::any_of(input.children, [&](const poly::Node &child) {
      return hasInputRange(loop, child);
    });
  }

  void keepTrueClaims(AffineForOp loop, const poly::PerfectNest &perfect,
                      unsigned level) const {
    if (loop->getDiscardableAttrDictionary().empty())
      return;
    dropClaims(loop, Claim::Timing);
    // The iterations now share each buffer that they used to allocate.
    if (!llvm::is_contained(perfect.independentLevels, level) ||
        !model.localBuffers.empty())
      dropClaims(loop, Claim::Independence);
    if (!hasInputRange(perfect.loops[level], model.scop.root))
      dropClaims(loop, Claim::TripCount);
  }

  RewriterBase &rewriter;
  const NestModel &model;
  Invariants &invariants;
  bool hasPlainBounds;
};

/// Writes the loops of one perfect nest, which carry its registers.
class NestWriter {
public:
  NestWriter(RewriterBase &rewriter, const NestModel &model,
             const poly::PerfectNest &perfect, Invariants &invariants,
             Registers &registers, LoopWriter &loops, ValueRange counters)
      : rewriter(rewriter), model(model), perfect(perfect),
        registers(registers),
        statements(rewriter, model, invariants, registers, counters),
        body(rewriter, model, perfect, invariants, registers, statements),
        loops(loops) {}

  /// There are no loops if the nest never runs, or has none of its own.
  SmallVector<AffineForOp> write() {
    registers.enterNest(perfect);
    body.writeEntry([&] { writeLoops(perfect.getFirstOwnLoop()); });
    registers.leaveNest(perfect);
    statements.foldSubscripts();
    return band;
  }

private:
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
    AffineForOp loop = loops.write(perfect, statements.getCounters(),
                                   getInits(carried, level));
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
  Registers &registers;
  StatementWriter statements;
  BodyWriter body;
  LoopWriter &loops;
  SmallVector<AffineForOp> band;
};

/// Writes the nests of a plan, inside the loops that they share.
class TreeWriter {
public:
  TreeWriter(RewriterBase &rewriter, const NestModel &model,
             Invariants &invariants, Registers &registers, bool hasPlainBounds)
      : rewriter(rewriter), model(model), invariants(invariants),
        registers(registers),
        loops(rewriter, model, invariants, hasPlainBounds),
        counters(model.enclosingCounters) {}

  /// Returns the outermost loops.
  SmallVector<AffineForOp> write(ArrayRef<poly::PerfectNest> nests) {
    SmallVector<AffineForOp> roots;
    while (!nests.empty()) {
      size_t count = 1;
      while (count < nests.size() && nests[count].numShared > counters.size())
        ++count;
      SmallVector<AffineForOp> band;
      if (nests.front().numOutside > counters.size())
        band = {writeOutside(nests.take_front(count))};
      else
        band = NestWriter(rewriter, model, nests.front(), invariants, registers,
                          loops, counters)
                   .write();
      nests = nests.drop_front(count);
      if (band.empty())
        continue;
      roots.push_back(band.front());
      if (counters.size() == model.enclosingCounters.size())
        restoreOptions(rewriter, model.loops, band);
    }
    return roots;
  }

private:
  AffineForOp writeOutside(ArrayRef<poly::PerfectNest> nests) {
    llvm::SetVector<unsigned> carried, local;
    for (const poly::PerfectNest &perfect : nests)
      for (auto [storage, level] : perfect.escaping)
        (level <= counters.size() ? carried : local).insert(storage);
    AffineForOp loop = loops.write(nests.front(), counters,
                                   registers.get(carried.getArrayRef()));
    registers.set(carried.getArrayRef(), loop.getRegionIterArgs());
    rewriter.setInsertionPointToStart(loop.getBody());
    counters.push_back(loop.getInductionVar());
    write(nests);
    counters.pop_back();
    create<AffineYieldOp>(rewriter, loop.getLoc(),
                          registers.get(carried.getArrayRef()));
    registers.set(carried.getArrayRef(), loop.getResults());
    for (unsigned storage : local)
      registers[storage] = nullptr;
    rewriter.setInsertionPointAfter(loop);
    return loop;
  }

  RewriterBase &rewriter;
  const NestModel &model;
  Invariants &invariants;
  Registers &registers;
  LoopWriter loops;
  SmallVector<Value> counters;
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

  SmallVector<AffineForOp> nests =
      TreeWriter(rewriter, model, invariants, registers, hasPlainBounds)
          .write(written.nests);
  registers.freeArrays();
  invariants.freeBuffers();
  separateCells(rewriter, model, nests);
  rewriter.replaceOp(root, registers.get(results));
  for (Operation *load : registers.getEagerLoads())
    if (load->use_empty())
      rewriter.eraseOp(load);
  return nests;
}
