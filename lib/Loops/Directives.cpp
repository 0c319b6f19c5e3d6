#include "Loops/Directives.h"

#include "Model/LoopTree.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace polyperfect;

static constexpr StringLiteral kMergedNames = "polyperfect.merged_names";
static constexpr StringLiteral kLevelTag = "polyperfect.level.";

DirectiveTracker::DirectiveTracker(RewriterBase &rewriter,
                                   ArrayRef<Operation *> loops,
                                   const PerfectionOptions &options)
    : rewriter(rewriter), options(options) {
  loops.front()->walk([&](Operation *op) {
    if (Attribute name = getName(op))
      ++numNamed[name];
  });
  if (llvm::none_of(loops, [&](Operation *loop) {
        return loop->getDiscardableAttr(options.nameAttribute) ||
               isPipelined(loop, options);
      }))
    return;
  for (Operation *loop : loops) {
    Level &level = levels.emplace_back();
    level.tag = rewriter.getStringAttr(kLevelTag + Twine(levels.size()));
    if (Attribute name = loop->getDiscardableAttr(options.nameAttribute))
      level.names.push_back(name);
    if (auto others = loop->getAttrOfType<ArrayAttr>(kMergedNames))
      llvm::append_range(level.names, others);
    if (isPipelined(loop, options))
      level.interval = loop->getDiscardableAttr(options.pipelineAttribute);
    loop->setDiscardableAttr(level.tag, rewriter.getUnitAttr());
  }
}

Attribute DirectiveTracker::getName(Operation *op) const {
  return isLoop(op) ? op->getDiscardableAttr(options.nameAttribute) : nullptr;
}

/// A statement may be copied into a nest for its orphans, with its loops.
void DirectiveTracker::unnameCopies(ArrayRef<Operation *> nests) {
  for (Operation *nest : nests)
    nest->walk([&](Operation *op) {
      Attribute name = getName(op);
      if (name && --numNamed[name] < 0) {
        op->removeDiscardableAttr(options.nameAttribute);
        op->removeDiscardableAttr(kMergedNames);
      }
    });
}

/// A loop that was distributed keeps its name in the deepest of its nests, and
/// one that was tiled on the loop within a tile.
void DirectiveTracker::placeNames(ArrayRef<TaggedLoops> nests) {
  llvm::MapVector<Operation *, SmallVector<Attribute>> names;
  for (const Level &level : levels) {
    Operation *bearer = nests.front().front();
    size_t depth = 0;
    for (const TaggedLoops &nest : nests)
      for (Operation *loop : llvm::reverse(nest))
        if (loop->getDiscardableAttr(level.tag) && nest.size() > depth) {
          bearer = loop;
          depth = nest.size();
        }
    llvm::append_range(names[bearer], level.names);
  }
  for (auto &[loop, own] : names) {
    if (!own.empty())
      loop->setDiscardableAttr(options.nameAttribute, own.front());
    if (own.size() > 1)
      loop->setDiscardableAttr(
          kMergedNames, rewriter.getArrayAttr(ArrayRef(own).drop_front()));
  }
}

/// Merged loops can keep only the longest of their intervals.
void DirectiveTracker::placeInterval(const TaggedLoops &nest) {
  auto lengthOf = [](Attribute interval) {
    auto number = dyn_cast<IntegerAttr>(interval);
    return number ? number.getValue().getLimitedValue() : 0;
  };
  Attribute longest;
  for (Operation *loop : nest)
    for (const Level &level : levels)
      if (level.interval && loop->getDiscardableAttr(level.tag)) {
        loop->removeDiscardableAttr(options.pipelineAttribute);
        if (!longest || lengthOf(level.interval) > lengthOf(longest))
          longest = level.interval;
      }
  if (longest)
    nest.back()->setDiscardableAttr(options.pipelineAttribute, longest);
}

/// Adds one band for each innermost tagged loop from `loop` down.
static void addBands(Operation *loop, SmallVector<Operation *> around,
                     SmallVectorImpl<SmallVector<Operation *>> &bands) {
  bool isTagged =
      llvm::any_of(loop->getDiscardableAttrs(), [](NamedAttribute own) {
        return own.getName().strref().starts_with(kLevelTag);
      });
  if (isTagged)
    around.push_back(loop);
  size_t numBefore = bands.size();
  for (Operation *child : findChildLoops(loop))
    addBands(child, around, bands);
  if (isTagged && bands.size() == numBefore)
    bands.push_back(std::move(around));
}

void DirectiveTracker::settle(ArrayRef<Operation *> nests, bool areNew) {
  if (!levels.empty())
    settleLevels(nests, areNew);
  if (areNew && !numNamed.empty())
    unnameCopies(nests);
}

void DirectiveTracker::settleLevels(ArrayRef<Operation *> nests, bool areNew) {
  SmallVector<TaggedLoops> tagged;
  for (Operation *nest : nests) {
    size_t numBefore = tagged.size();
    addBands(nest, {}, tagged);
    if (tagged.size() == numBefore)
      tagged.push_back({nest});
  }
  if (areNew && !tagged.empty()) {
    for (const TaggedLoops &nest : tagged) {
      for (Operation *loop : nest) {
        loop->removeDiscardableAttr(options.nameAttribute);
        loop->removeDiscardableAttr(kMergedNames);
      }
      placeInterval(nest);
    }
    placeNames(tagged);
  }
  for (const TaggedLoops &nest : tagged)
    for (Operation *loop : nest)
      for (const Level &level : levels)
        loop->removeDiscardableAttr(level.tag);
}
