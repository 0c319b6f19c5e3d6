#include "Loops/ParallelLevels.h"

#include "Analysis/Effects.h"
#include "Compatibility.h"
#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Stages/Expand.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using poly::Expr;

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

std::optional<Obstacle> ParallelLevels::findObstacle(const LoopTree &tree) {
  for (Operation *loop : tree.getLevels()) {
    if (!isParallelLoop(loop))
      continue;
    if (loop->getNumResults() > 0 && isa<scf::ForallOp>(loop))
      return cannotStayParallel(loop, "it writes tensors; bufferize first");
    if (countDimensions(loop) == 0)
      return cannotStayParallel(loop, "it has no counter");
    if (loop->getNumResults() > 0 && loop != tree.getLevels().front())
      return cannotStayParallel(
          loop, "the code around it needs the result of its reduction");
    llvm::SetVector<Value> captured;
    getUsedValuesDefinedAbove(getLoopBody(loop).back().getRegions(), captured);
    if (llvm::any_of(captured, [&](Value v) { return tree.defines(v); }) ||
        !llvm::all_of(loop->getResultTypes(), [](Type type) {
          return isPlainData(type) &&
                 Builder(type.getContext()).getZeroAttr(type);
        }))
      return cannotStayParallel(loop, "its reduction is not one of numbers");
  }
  return std::nullopt;
}

SmallVector<Value> polyperfect::buildStandIns(OpBuilder &builder,
                                              Operation *loop) {
  return llvm::map_to_vector(loop->getResultTypes(), [&](Type type) -> Value {
    return create<arith::ConstantOp>(builder, loop->getLoc(),
                                     builder.getZeroAttr(type));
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

bool ParallelLevels::hasReduction() const {
  return !empty() && levels.front().original->getNumResults() > 0;
}

const ParallelLevels::Level *ParallelLevels::find(Operation *loop) const {
  const Level *found = llvm::find_if(levels, [&](const Level &level) {
    return loop->getDiscardableAttr(level.tag) != nullptr;
  });
  return found == levels.end() ? nullptr : found;
}

/// Whether instances of `a` and `b` in different iterations of loop `level`,
/// and the same ones of those around it, were in different iterations of one
/// run of the parallel loop `source`.
static bool wereParallel(const poly::Statement &a, const poly::Statement &b,
                         unsigned level, AffineForOp source,
                         const NestModel &model) {
  for (const poly::Statement *statement : {&a, &b}) {
    const Code &code = model.code[statement->action];
    if (code.ops.empty() || !source->isProperAncestor(code.ops.front()))
      return false;
  }
  unsigned own = model.levels.lookup(source.getInductionVar());
  for (unsigned k = 0; k <= own; ++k)
    if (a.counters[k] != b.counters[k] ||
        (k < own && a.counters[k].depth() > level))
      return false;
  return a.counters[own].depth() == level + 1 && !a.counters[own].hasDivision();
}

/// Whether two iterations of loop `level` of `nest` may touch one cell.
static bool mayRace(const poly::PerfectNest &nest, unsigned level,
                    ArrayRef<AffineForOp> sources, const NestModel &model,
                    poly::Dependences &dependences) {
  std::vector<poly::Site> sites;
  for (const poly::Block &block : nest.blocks)
    for (const poly::BandStatement &statement : block.statements)
      sites.emplace_back(statement, nest.loops, nest.loops.size()).instances =
          poly::iterationsOf(nest.loops) & block.guard;
  auto isShared = [&](const poly::Access &access) {
    return !access.storage ||
           !dependences.getScop().storages[*access.storage].isRegister;
  };
  poly::Constraint later =
      poly::below(Expr::loop(level), poly::Dependences::second(level));
  auto conflict = [&](const poly::Site &a, const poly::Site &b) {
    if (llvm::any_of(sources, [&](AffineForOp source) {
          return wereParallel(*a.statement, *b.statement, level, source, model);
        }))
      return false;
    return llvm::any_of(
        dependences.listConflicts(a, b, level),
        [&](const poly::Dependences::Conflict &one) {
          return isShared(*one.first) && isShared(*one.second) &&
                 !dependences.getProver().isEmpty(one.pairs & later);
        });
  };
  bool races = true;
  dependences.getProver().getIsl().withinBudget([&] {
    races = llvm::any_of(sites, [&](const poly::Site &a) {
      return llvm::any_of(sites,
                          [&](const poly::Site &b) { return conflict(a, b); });
    });
  });
  return races;
}

std::optional<Obstacle>
ParallelLevels::checkPlan(const NestModel &model, const poly::Plan &plan,
                          uint64_t maxOperations) const {
  for (Operation *buffer : llvm::make_first_range(model.localBuffers))
    for (AffineForOp loop : model.loops)
      if (const Level *level = loop->isAncestor(buffer) ? find(loop) : nullptr)
        return cannotStayParallel(
            level->original, "its iterations would share a buffer that each "
                             "of them allocates");
  poly::Parameters parameters = plan.parameters;
  poly::Scop expanded = model.scop;
  for (const poly::Expansion &expansion : plan.expansions)
    poly::turnIntoArray(expansion.storage, expanded);
  poly::Dependences dependences(expanded, parameters, maxOperations);
  llvm::SmallPtrSet<const Level *, 4> kept;
  auto isResult = [&](unsigned storage) {
    return hasReduction() &&
           llvm::any_of(model.loops.front()->getResults(), [&](Value result) {
             return model.registers.lookup(result) == storage;
           });
  };
  for (const poly::PerfectNest &nest : plan.nests) {
    const poly::Node *input = &model.scop.root;
    for (auto [position, loop] : llvm::enumerate(nest.loops)) {
      unsigned level = position;
      SmallVector<AffineForOp> sources;
      for (unsigned source : loop.sources)
        if (const Level *own = find(model.loops[source])) {
          sources.push_back(model.loops[source]);
          kept.insert(own);
          if (isMapped(own->original) && loop.sources.size() > 1)
            return cannotStayParallel(own->original,
                                      "it has a mapping, and would have to "
                                      "merge with a sibling");
        }
      if (sources.empty())
        continue;
      Operation *original = find(sources.front())->original;
      // Each of its iterations must give the reduction exactly one value.
      if (original->getNumResults() > 0) {
        if (plan.nests.size() > 1 || !input->isLoop() ||
            !loop.hasSameRange(input->loop))
          return cannotStayParallel(
              original, "it has a reduction, and its bounds would change");
        input = &input->children.back();
      }
      if (llvm::any_of(nest.carried, [&](const poly::Carried &carried) {
            return carried.level <= level && !isResult(carried.storage);
          }))
        return cannotStayParallel(
            original, "a value would have to pass between its iterations");
      if (mayRace(nest, level, sources, model, dependences))
        return cannotStayParallel(original,
                                  "the code that must move into it may touch "
                                  "what its other iterations touch");
    }
  }
  for (const Level &level : levels)
    if (!kept.contains(&level) && !plan.nests.empty())
      return cannotStayParallel(level.original,
                                "no loop of the new schedule stands for it");
  return std::nullopt;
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

static Operation *buildScfParallel(OpBuilder &builder, Operation *original,
                                   ArrayRef<AffineForOp> group) {
  Location location = group.front()->getLoc();
  SmallVector<Value> lower, upper, steps;
  for (AffineForOp loop : group) {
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
      if (!attribute.getName().strref().starts_with("polyperfect.parallel.") &&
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

std::optional<Obstacle> ParallelLevels::restore(RewriterBase &rewriter,
                                                Operation *scope) const {
  OpBuilder::InsertionGuard guard(rewriter);
  SmallVector<Operation *> open = findChildLoops(scope);
  while (!open.empty()) {
    Operation *loop = open.pop_back_val();
    if (const Level *level = find(loop)) {
      Operation *original = level->original;
      SmallVector<AffineForOp> group = findGroup(cast<AffineForOp>(loop));
      if (group.size() != countDimensions(original) &&
          (isMapped(original) || original->getNumResults() > 0))
        return cannotStayParallel(original, "its counters would be parted");
      if (llvm::any_of(group, [&](AffineForOp raised) {
            return raised.getResultTypes() != original->getResultTypes();
          }))
        return cannotStayParallel(
            original, "a value would have to pass between its iterations");
      loop = replaceGroup(rewriter, original, group);
    }
    open.append(findChildLoops(loop));
  }
  return std::nullopt;
}
