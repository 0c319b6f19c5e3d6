// A tool takes a `dependence` pragma on trust, for the loop that results from
// flattening. So each distance holds for all sizes that the promises allow, and
// in the iterations of all loops that may be flattened. The next loop out is
// told not to join them.

#include "Targets/Hls/Pipelines.h"

#include "Analysis/Claims.h"
#include "Analysis/Effects.h"
#include "Analysis/HlsFacts.h"
#include "Backstop.h"
#include "Cost/Datapaths.h"
#include "Model/NestModel.h"
#include "Targets/Finishing.h"
#include "Targets/Hls/TripCounts.h"

#include "polyhedral/Budget.h"
#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Cost/MemoryRecurrences.h"

using namespace mlir;
using affine::AffineForOp;

namespace polyperfect::hls {

namespace {

struct ArrayFacts {
  /// One of its accesses.
  Operation *access;
  DictionaryAttr distances;
};

struct PipelineFacts {
  unsigned numFlattened = 1;
  std::optional<unsigned> ii = std::nullopt;
  /// Whether the cost model counted on more loops than `numFlattened`.
  bool needsLongerRows = false;
  SmallVector<ArrayFacts> arrays = {};
};

} // namespace

/// The accesses in `leaf` of each array that it writes, and that nothing in it
/// reaches in another way. The array is the same throughout `outermost`.
static SmallVector<SmallVector<Effect>>
groupByArray(Operation *outermost, Operation *leaf, bool distinctArgs) {
  llvm::MapVector<const void *, std::pair<Buffer, SmallVector<Effect>>> all;
  for (const Effect &effect : collectEffects(leaf)) {
    if (!effect.memref)
      return {};
    Buffer buffer = findBuffer(effect.memref, distinctArgs);
    all.insert({buffer.identity, {buffer, {}}})
        .first->second.second.push_back(effect);
  }
  SmallVector<SmallVector<Effect>> groups;
  for (const auto &[buffer, effects] : llvm::make_second_range(all)) {
    auto type = dyn_cast<MemRefType>(buffer.root.getType());
    bool isFixed = buffer.origin == poly::Origin::Global ||
                   !outermost->isAncestor(
                       Value(buffer.root).getParentBlock()->getParentOp());
    auto overlaps = [&, &buffer = buffer](const auto &other) {
      return mayAlias(buffer, other.second.first);
    };
    if (type && type.getRank() > 0 && isFixed &&
        llvm::any_of(effects, std::mem_fn(&Effect::writes)) &&
        llvm::all_of(effects,
                     [](const Effect &own) {
                       return asElementAccess(own.op).has_value();
                     }) &&
        llvm::count_if(all, overlaps) == 1)
      groups.push_back(effects);
  }
  return groups;
}

/// An entry of `kDistances`. It lacks a direction of which we know no more than
/// a tool must assume.
static DictionaryAttr
findDistances(ArrayRef<Effect> effects,
              const DenseMap<Operation *, poly::BodyAccess> &modelled,
              const poly::Pipeline &pipeline, bool isUnrolled,
              poly::Dependences &dependences) {
  Builder builder(effects.front().op);
  NamedAttrList entry;
  bool isExact = llvm::all_of(effects, [&](const Effect &own) {
    return poly::getSubscripts(modelled.at(own.op), pipeline).has_value();
  });
  for (StringRef direction : kDirections) {
    std::optional<unsigned> least;
    for (const Effect &source : effects)
      for (const Effect &sink : effects)
        if (least != 1U && source.writes == (direction.back() == 'W') &&
            sink.writes == (direction.front() == 'W'))
          if (auto own =
                  poly::findLeastDistance(pipeline, modelled.at(source.op),
                                          modelled.at(sink.op), dependences))
            least = std::min(*own, least.value_or(*own));
    // Unrolling would divide a distance.
    if (!least)
      entry.set(direction, builder.getBoolAttr(false));
    else if (!isUnrolled && (*least > 1 || (isExact && !dependences.isSpent())))
      entry.set(direction, builder.getI64IntegerAttr(*least));
  }
  return entry.getDictionary(builder.getContext());
}

static PipelineFacts analyze(ArrayRef<AffineForOp> band,
                             const NestRequest &request) {
  auto read = buildModel(LoopTree(band), request);
  auto *model = std::get_if<NestModel>(&read);
  if (!model)
    return {};
  readDatapaths(*model);
  poly::Parameters parameters(model->scop.numParameters);
  poly::Dependences dependences(model->scop, parameters, request.maxOperations);
  poly::Pipeline pipeline = poly::findPipelines(model->scop).front();
  poly::SafePace pace =
      poly::CostModel(model->scop, request, dependences).findSafePace(pipeline);
  pipeline.numOuter = pace.numOuter;
  bool isUnrolled = getUnrollFactor(band.back(), request) > 1;
  PipelineFacts facts{unsigned(pipeline.loops.size()) - pace.numOuter,
                      isUnrolled ? std::nullopt : std::optional(pace.ii),
                      pace.needsLongerRows};

  DenseMap<Operation *, poly::BodyAccess> modelled;
  for (auto [part, own] : llvm::enumerate(pipeline.body))
    for (auto [op, position] : model->code[own.statement.id].accessors)
      modelled[op] = {unsigned(part),
                      model->scop.bodies[own.statement.id].accesses[position]};
  for (ArrayRef<Effect> effects :
       groupByArray(band[band.size() - facts.numFlattened], band.back(),
                    request.distinctArgs))
    if (llvm::all_of(effects, [&](const Effect &own) {
          return modelled.contains(own.op);
        }))
      if (DictionaryAttr entry = findDistances(effects, modelled, pipeline,
                                               isUnrolled, dependences);
          !entry.empty())
        facts.arrays.push_back({effects.front().op, entry});
  return facts;
}

/// Lists the loops in `op` that are to be pipelined, and returns whether there
/// are any: those that are marked so, and else the innermost that stay loops.
static bool listLeaves(Operation *op, const NestRequest &request,
                       SmallVectorImpl<Operation *> &leaves) {
  bool holdsLoop = false;
  for (Operation *loop : findChildLoops(op)) {
    bool isLeaf = isPipelined(loop, request);
    if (!isLeaf && listLeaves(loop, request, leaves)) {
      holdsLoop = true;
    } else if (isLeaf || !isUnrolled(loop, request)) {
      holdsLoop = true;
      leaves.push_back(loop);
    }
  }
  return holdsLoop;
}

/// `leaf` with the affine loops around it that hold nothing else.
static SmallVector<AffineForOp> findBand(AffineForOp leaf,
                                         const NestRequest &request) {
  SmallVector<AffineForOp> band = {leaf};
  auto staysApart = [&](Operation *loop) {
    return isExempt(loop, request) || getUnrollFactor(loop, request) > 1;
  };
  while (auto outer = dyn_cast<AffineForOp>(band.front()->getParentOp())) {
    if (!llvm::hasNItems(*outer.getBody(), 2) || staysApart(outer) ||
        staysApart(leaf))
      break;
    band.insert(band.begin(), outer);
  }
  return band;
}

/// Returns whether longer rows would let more loops be flattened.
static bool recordPipeline(Operation *leaf, const NestRequest &defaults,
                           const Resolver &resolver) {
  PipelineFacts facts;
  if (auto loop = dyn_cast<AffineForOp>(leaf)) {
    SmallVector<AffineForOp> band = findBand(loop, defaults);
    NestRequest request = resolveNest(band.front(), resolver);
    poly::Budget budget(request.maxOperations);
    if (std::optional<std::string> failure = runWithBackstop(
            request.maxOperations, [&] { facts = analyze(band, request); })) {
      facts = {};
      emitRemark(leaf->getLoc())
          << "no II and no dependences are recorded for this loop: "
          << *failure;
    }
  }
  Builder builder(leaf);
  if (!leaf->getDiscardableAttr(defaults.pipelineAttribute) &&
      !isPipelined(leaf, defaults))
    leaf->setDiscardableAttr(
        kII, facts.ii ? Attribute(builder.getI64IntegerAttr(*facts.ii))
                      : builder.getUnitAttr());
  if (facts.numFlattened > 1)
    leaf->setDiscardableAttr(kFlatten, builder.getBoolAttr(true));
  if (facts.arrays.empty())
    return false;

  SmallVector<Attribute> entries;
  for (const ArrayFacts &array : facts.arrays) {
    array.access->setDiscardableAttr(
        kArray, builder.getI64IntegerAttr(int64_t(entries.size())));
    entries.push_back(array.distances);
  }
  leaf->setDiscardableAttr(kDistances, builder.getArrayAttr(entries));
  Operation *around = leaf;
  for (unsigned k = 0; k < facts.numFlattened; ++k)
    around = around->getParentOfType<LoopLikeOpInterface>();
  // Also beside a sibling, which the tool may find to be dead.
  if (around)
    (facts.numFlattened == 1 ? leaf : around)
        ->setDiscardableAttr(kFlatten, builder.getBoolAttr(false));
  return facts.needsLongerRows;
}

void recordFacts(FunctionOpInterface function, const Resolver &resolver) {
  function.walk([](Operation *op) { dropClaims(op, Claim::Timing); });
  for (AffineForOp root : findRoots(function))
    recordTripCounts(root, resolveNest(root, resolver));
  NestRequest defaults(resolver.options);
  SmallVector<Operation *> leaves;
  listLeaves(function, defaults, leaves);
  bool hasAdvised = false;
  for (Operation *leaf : leaves) {
    bool isLeftAlone = isDataflow(leaf);
    for (Operation *op = leaf; op != function; op = op->getParentOp())
      isLeftAlone |= isSkipped(op);
    if (!isLeftAlone && recordPipeline(leaf, defaults, resolver) &&
        !std::exchange(hasAdvised, true))
      emitRemark(leaf->getLoc())
          << "this loop is not flattened with all loops around it, since short "
             "rows would need a longer II; give the least sizes, as in "
             "assume='all >= 16'";
  }
}

} // namespace polyperfect::hls
