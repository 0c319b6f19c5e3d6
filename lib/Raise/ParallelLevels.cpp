#include "Raise/ParallelLevels.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;

static Obstacle cannotStayParallel(Operation *loop, StringRef cause) {
  return {loop->getLoc(), ("this '" + loop->getName().getStringRef() +
                           "' would not stay parallel: " + cause)
                              .str()};
}

static constexpr StringLiteral kParallelTag = "polyperfect.parallel.";

static bool isMapped(Operation *loop) { return loop->hasAttr("mapping"); }

static unsigned countDimensions(Operation *parallel) {
  return getLoopBody(parallel).getNumArguments();
}

void ParallelLevels::check(const LoopTree &tree) {
  for (Operation *loop : tree.getLevels()) {
    if (!isParallelLoop(loop))
      continue;
    if (loop->getNumResults() > 0 && isa<scf::ForallOp>(loop))
      throw cannotStayParallel(loop, "it writes tensors; bufferize first");
    if (countDimensions(loop) == 0)
      throw cannotStayParallel(loop, "it has no counter");
    if (loop->getNumResults() > 0 && loop != tree.getLevels().front())
      throw cannotStayParallel(
          loop, "the code around it needs the result of its reduction");
    llvm::SetVector<Value> captured;
    getUsedValuesDefinedAbove(getLoopBody(loop).back().getRegions(), captured);
    if (llvm::any_of(captured, [&](Value v) { return tree.defines(v); }) ||
        !llvm::all_of(loop->getResultTypes(), isPlainData))
      throw cannotStayParallel(loop, "its reduction is not one of numbers");
  }
}

SmallVector<Value> polyperfect::buildStandIns(OpBuilder &builder,
                                              Operation *loop) {
  return llvm::map_to_vector(loop->getResultTypes(), [&](Type type) -> Value {
    return create<ub::PoisonOp>(builder, loop->getLoc(), type);
  });
}

bool ParallelLevels::isRaised(Operation *loop) {
  return llvm::any_of(loop->getDiscardableAttrs(), [](NamedAttribute own) {
    return own.getName().strref().starts_with(kParallelTag);
  });
}

void ParallelLevels::add(AffineForOp raised, Operation *original,
                         unsigned dimension) {
  levels.push_back({StringAttr::get(raised.getContext(),
                                    kParallelTag + Twine(levels.size())),
                    original, dimension});
  raised->setDiscardableAttr(levels.back().tag,
                             UnitAttr::get(raised.getContext()));
}

const ParallelLevels::Level *ParallelLevels::find(Operation *loop) const {
  const Level *found = llvm::find_if(levels, [&](const Level &level) {
    return loop->getDiscardableAttr(level.tag) != nullptr;
  });
  return found == levels.end() ? nullptr : found;
}

void ParallelLevels::describe(NestModel &model) const {
  for (auto [source, loop] : llvm::enumerate(model.loops)) {
    const Level *level = find(loop);
    if (!level)
      continue;
    Operation *original = level->original;
    for (Operation *buffer : llvm::make_first_range(model.localBuffers))
      if (loop->isAncestor(buffer))
        throw cannotStayParallel(original,
                                 "its iterations would share a buffer "
                                 "that each of them allocates");
    model.scop.parallelism.resize(model.loops.size());
    model.scop.parallelism[source] = {
        poly::Parallelism::Kind::Required,
        original->getName().getStringRef().str(), isMapped(original),
        original->getNumResults() > 0, !isa<AffineParallelOp>(original)};
  }
}

/// The loops from `first` in that become one operation.
SmallVector<AffineForOp> ParallelLevels::findGroup(AffineForOp first) const {
  SmallVector<AffineForOp> group = {first};
  while (llvm::hasNItems(*group.back().getBody(), 2)) {
    auto next = dyn_cast<AffineForOp>(group.back().getBody()->front());
    const Level *outer = find(group.back()),
                *inner = next ? find(next) : nullptr;
    if (!inner || inner->original != outer->original ||
        inner->dimension != outer->dimension + 1 ||
        llvm::any_of(next.getControlOperands(), [&](Value operand) {
          return first->isAncestor(operand.getParentRegion()->getParentOp());
        }))
      break;
    group.push_back(next);
  }
  return group;
}

static Operation *buildAffineParallel(OpBuilder &builder,
                                      AffineParallelOp original,
                                      MutableArrayRef<AffineForOp> group) {
  // All maps of one side share their operands.
  auto unite = [&](bool isUpper, SmallVector<Value> &dims) {
    SmallVector<Value> symbols;
    SmallVector<AffineMap> maps;
    for (AffineForOp loop : group) {
      AffineBound bound = isUpper ? loop.getUpperBound() : loop.getLowerBound();
      AffineMap map = bound.getMap();
      maps.push_back(map.shiftDims(dims.size()).shiftSymbols(symbols.size()));
      ValueRange operands = bound.getOperands();
      llvm::append_range(dims, operands.take_front(map.getNumDims()));
      llvm::append_range(symbols, operands.drop_front(map.getNumDims()));
    }
    for (AffineMap &map : maps)
      map = AffineMap::get(dims.size(), symbols.size(), map.getResults(),
                           builder.getContext());
    dims.append(symbols);
    return maps;
  };
  SmallVector<Value> lowerOperands, upperOperands;
  SmallVector<AffineMap> lower = unite(false, lowerOperands);
  SmallVector<AffineMap> upper = unite(true, upperOperands);
  auto kinds =
      llvm::map_to_vector(original.getReductions(), [](Attribute kind) {
        return cast<arith::AtomicRMWKindAttr>(kind).getValue();
      });
  return create<AffineParallelOp>(
      builder, group.front().getLoc(), original.getResultTypes(), kinds, lower,
      lowerOperands, upper, upperOperands,
      llvm::map_to_vector(group, std::mem_fn(&AffineForOp::getStepAsInt)));
}

/// The outermost loop around `loop`, or itself, before which its bounds can be
/// computed. Between the loops they would make the nest imperfect.
static Operation *findPlaceOfBounds(AffineForOp loop) {
  Operation *place = loop;
  while (isLoop(place->getParentOp()) &&
         llvm::none_of(loop.getControlOperands(), [&](Value operand) {
           return operand.getParentBlock() == place->getBlock();
         }))
    place = place->getParentOp();
  return place;
}

static Operation *buildScfParallel(OpBuilder &builder, Operation *original,
                                   ArrayRef<AffineForOp> group) {
  Location location = group.front()->getLoc();
  SmallVector<Value> lower, upper, steps;
  for (AffineForOp loop : group) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(findPlaceOfBounds(loop));
    lower.push_back(lowerAffineLowerBound(loop, builder));
    upper.push_back(lowerAffineUpperBound(loop, builder));
    steps.push_back(
        create<arith::ConstantIndexOp>(builder, location, loop.getStepAsInt()));
  }
  if (auto forall = dyn_cast<scf::ForallOp>(original))
    return create<scf::ForallOp>(
        builder, location, getAsOpFoldResult(lower), getAsOpFoldResult(upper),
        getAsOpFoldResult(steps), ValueRange(), forall.getMapping());
  return create<scf::ParallelOp>(builder, location, lower, upper, steps,
                                 cast<scf::ParallelOp>(original).getInitVals());
}

/// Returns the loop of the kind of `original` that takes the place of `group`.
static Operation *replaceGroup(RewriterBase &rewriter, Operation *original,
                               MutableArrayRef<AffineForOp> group) {
  rewriter.setInsertionPoint(group.front());
  auto affineLoop = dyn_cast<AffineParallelOp>(original);
  Operation *loop = affineLoop
                        ? buildAffineParallel(rewriter, affineLoop, group)
                        : buildScfParallel(rewriter, original, group);
  Block &body = getLoopBody(loop);
  if (!body.empty())
    rewriter.eraseOp(&body.back());
  for (auto [raised, counter] : llvm::zip(group, body.getArguments())) {
    rewriter.replaceAllUsesWith(raised.getInductionVar(), counter);
    counter.setLoc(raised.getInductionVar().getLoc());
    for (NamedAttribute attribute : raised->getDiscardableAttrs())
      if (!attribute.getName().strref().starts_with(kParallelTag) &&
          !loop->hasAttr(attribute.getName()))
        loop->setDiscardableAttr(attribute.getName(), attribute.getValue());
  }
  SmallVector<Value> arguments = {body.getArguments().back()};
  llvm::append_range(arguments, group.front().getInits());
  rewriter.mergeBlocks(group.back().getBody(), &body, arguments);
  Operation *yield = &body.back();
  rewriter.setInsertionPointToEnd(&body);
  rewriter.clone(getLoopBody(original).back())
      ->setOperands(yield->getOperands());
  rewriter.eraseOp(yield);
  rewriter.replaceOp(group.front(), loop);
  return loop;
}

void ParallelLevels::restore(RewriterBase &rewriter, Operation *scope) const {
  OpBuilder::InsertionGuard guard(rewriter);
  SmallVector<Operation *> open = findChildLoops(scope);
  while (!open.empty()) {
    Operation *loop = open.pop_back_val();
    if (const Level *level = find(loop)) {
      Operation *original = level->original;
      SmallVector<AffineForOp> group = findGroup(cast<AffineForOp>(loop));
      if (group.size() != countDimensions(original) &&
          (isMapped(original) || original->getNumResults() > 0))
        throw cannotStayParallel(original, "its counters would be parted");
      if (llvm::any_of(group, [&](AffineForOp raised) {
            return raised.getResultTypes() != original->getResultTypes();
          }))
        throw cannotStayParallel(
            original, "a value would have to pass between its iterations");
      loop = replaceGroup(rewriter, original, group);
    }
    open.append(findChildLoops(loop));
  }
}
