#include "Emit/Directives.h"

#include "Analysis/Claims.h"
#include "Model/LoopTree.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace polyperfect;

static constexpr StringLiteral kMergedNames = "polyperfect.merged_names";
static constexpr StringLiteral kStageName = "op_name", kRewind = "rewind";

DirectiveTracker::DirectiveTracker(RewriterBase &rewriter,
                                   ArrayRef<Operation *> loops,
                                   const NestRequest &request)
    : rewriter(rewriter), request(request),
      stageName(loops.front()->getDiscardableAttr(kStageName)) {
  for (Operation *loop : loops)
    for (NamedAttribute attribute : loop->getDiscardableAttrs())
      if (StringRef name = attribute.getName();
          !name.starts_with("polyperfect.") && name != request.nameAttribute &&
          name != request.pipelineAttribute && name != kLoopDirective)
        others.insert(attribute);
  loops.front()->walk([&](Operation *op) {
    if (Attribute name = getName(op))
      ++numNamed[name];
  });
  if (llvm::none_of(loops, [&](Operation *loop) {
        return loop->getDiscardableAttr(request.nameAttribute) ||
               isPipelined(loop, request);
      }))
    return;
  for (Operation *loop : loops) {
    Level &level = levels.emplace_back();
    level.tag = rewriter.getStringAttr(kLevelTag + Twine(levels.size()));
    if (Attribute name = loop->getDiscardableAttr(request.nameAttribute))
      level.names.push_back(name);
    if (auto others = loop->getAttrOfType<ArrayAttr>(kMergedNames))
      llvm::append_range(level.names, others);
    level.pipeline = getPipelineDirective(loop, request);
    if (level.pipeline)
      level.rewind = loop->getDiscardableAttr(kRewind);
    else if (asksToFlatten(loop))
      flattening = loop->getDiscardableAttr(kLoopDirective);
    loop->setDiscardableAttr(level.tag, rewriter.getUnitAttr());
  }
}

Attribute DirectiveTracker::getName(Operation *op) const {
  return isLoop(op) ? op->getDiscardableAttr(request.nameAttribute) : nullptr;
}

/// A statement may be copied into a nest for its orphans, with its loops.
void DirectiveTracker::unnameCopies(ArrayRef<Operation *> nests) {
  for (Operation *nest : nests)
    nest->walk([&](Operation *op) {
      Attribute name = getName(op);
      if (name && --numNamed[name] < 0) {
        op->removeDiscardableAttr(request.nameAttribute);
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
      loop->setDiscardableAttr(request.nameAttribute, own.front());
    if (own.size() > 1)
      loop->setDiscardableAttr(
          kMergedNames, rewriter.getArrayAttr(ArrayRef(own).drop_front()));
  }
}

/// Merged loops can keep only the longest of their intervals.
void DirectiveTracker::placeII(const TaggedLoops &nest) {
  const Level *longest = nullptr;
  for (Operation *loop : nest)
    for (const Level &level : levels)
      if (level.pipeline && loop->getDiscardableAttr(level.tag)) {
        loop->removeDiscardableAttr(level.pipeline->getName());
        loop->removeDiscardableAttr(kRewind);
        if (!longest || getTargetII(level.pipeline->getValue()) >
                            getTargetII(longest->pipeline->getValue()))
          longest = &level;
      }
  if (!longest)
    return;
  Operation *innermost = nest.back();
  innermost->setDiscardableAttr(longest->pipeline->getName(),
                                longest->pipeline->getValue());
  if (longest->rewind)
    innermost->setDiscardableAttr(kRewind, longest->rewind);
  // The loops that were flattened may have changed places with that one.
  for (Operation *loop : llvm::drop_end(nest))
    if (flattening && !loop->getDiscardableAttr(kLoopDirective))
      loop->setDiscardableAttr(kLoopDirective, flattening);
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

std::vector<std::string> DirectiveTracker::settle(ArrayRef<Operation *> nests,
                                                  bool areNew) {
  if (!levels.empty())
    settleLevels(nests, areNew);
  if (!areNew || nests.empty())
    return {};
  if (!numNamed.empty())
    unnameCopies(nests);
  if (others.empty())
    return {};
  DenseSet<NamedAttribute> kept;
  for (Operation *nest : nests)
    nest->walk([&](Operation *loop) {
      if (!isLoop(loop))
        return;
      if (stageName && loop == nest)
        loop->setDiscardableAttr(kStageName, stageName);
      else if (loop->getDiscardableAttr(kStageName) == stageName)
        loop->removeDiscardableAttr(kStageName);
      for (NamedAttribute attribute : loop->getDiscardableAttrs())
        kept.insert(attribute);
    });
  std::vector<std::string> notes;
  for (NamedAttribute attribute : others)
    if (!kept.contains(attribute))
      notes.push_back(explainDropping(attribute));
  return notes;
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
        loop->removeDiscardableAttr(request.nameAttribute);
        loop->removeDiscardableAttr(kMergedNames);
      }
      placeII(nest);
    }
    placeNames(tagged);
  }
  for (const TaggedLoops &nest : tagged)
    for (Operation *loop : nest)
      for (const Level &level : levels)
        loop->removeDiscardableAttr(level.tag);
}
