#include "Driver/Worklist.h"

#include "Build/Kernels.h"
#include "Emit/LoopAttributes.h"
#include "Model/LoopTree.h"

using namespace mlir;
using namespace polyperfect;

static bool asksToKeepFork(Operation *loop) {
  auto text = loop->getAttrOfType<StringAttr>(kOptionsAttribute);
  return text && llvm::is_contained(splitSettings(text), "siblings=keep");
}

namespace {

/// Finds the nests, and the options of each.
class WorklistBuilder {
public:
  explicit WorklistBuilder(const Resolver &resolver) : resolver(resolver) {}

  /// `isExplained`: an item around `loop` answers for it, if it is no level.
  void addLoop(Operation *loop, PerfectionOptions options, bool isExplained) {
    if (isSkipped(loop)) {
      if (isOfKind(loop, NestRequest(options)))
        worklist.push_back({loop, resolver.resolve(loop, options), true});
      return;
    }
    resolver.applyAttributes(loop, options);
    if (resolver.consumer.kind == poly::Consumer::Kind::Cgra &&
        isHostLoop(loop)) {
      for (Operation *child : findChildLoops(loop))
        addLoop(child, options, /*isExplained=*/true);
      return;
    }
    // A scop has no other loops, so its schedule speaks of these alone.
    if (resolver.holdsSchedule(loop))
      options.loops = LoopKinds::Affine;
    NestRequest request(options);
    bool isStatement = isDirected(loop, request);
    if (!isStatement && isOfKind(loop, request))
      return addNest(LoopTree(loop, /*isBand=*/true, request), options);
    if (isPipelined(loop, request))
      return;
    SmallVector<Operation *> children = findChildLoops(loop);
    for (Operation *child : children)
      addLoop(child, options, /*isExplained=*/!isStatement);
    if (!isStatement && !isExplained && !children.empty())
      worklist.push_back({loop, resolver.resolve(loop, options)});
  }

  std::vector<WorkItem> worklist;

private:
  /// The options of `tree`, the band at the root, also hold for the nests
  /// inside.
  void addNest(LoopTree tree, PerfectionOptions &options) {
    Operation *root = tree.getLevels().front();
    LoopKinds kinds = options.loops;
    resolver.applyAttributes(tree.getLevels(), options);
    if (resolver.holdsSchedule(root))
      options.loops = kinds;
    PerfectionOptions own = options;
    if (options.siblings != Siblings::Keep ||
        resolver.schedules.contains(root)) {
      LoopTree whole(root, /*isBand=*/false, NestRequest(options));
      // A loop below a fork that asks for `siblings=keep` keeps that fork too.
      if (!options.flatten && llvm::any_of(whole.getLevels(), asksToKeepFork)) {
        own.siblings = Siblings::Keep;
      } else {
        tree = std::move(whole);
        resolver.applyAttributes(tree.getLevels(), own);
      }
    }
    // What makes a loop a level cannot change from level to level.
    own.loops = options.loops;
    for (Operation *inner : tree.getInnerLoops())
      addLoop(inner, options, /*isExplained=*/true);
    worklist.push_back({root, resolver.resolve(root, own)});
  }

  const Resolver &resolver;
};

} // namespace

std::vector<WorkItem> polyperfect::collectWorklist(Operation *op,
                                                   const Resolver &resolver) {
  return collectWorklist(op, resolver, resolver.getOptionsAround(op));
}

std::vector<WorkItem>
polyperfect::collectWorklist(Operation *op, const Resolver &resolver,
                             const PerfectionOptions &options) {
  WorklistBuilder builder(resolver);
  for (Operation *loop : isLoop(op) ? SmallVector{op} : findChildLoops(op))
    builder.addLoop(loop, options, /*isExplained=*/false);
  return std::move(builder.worklist);
}
