#include "Transforms/Worklist.h"

#include "Model/LoopTree.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static constexpr StringLiteral kOptionsAttribute = "polyperfect.options";

/// Applies the attributes of all `loops` together, so that two that disagree
/// are an error.
static std::optional<Obstacle> applyAttributes(ArrayRef<AffineForOp> loops,
                                               PerfectionOptions &options) {
  std::string settings;
  for (AffineForOp loop : loops) {
    Attribute attribute = loop->getDiscardableAttr(kOptionsAttribute);
    if (!attribute)
      continue;
    auto text = dyn_cast<StringAttr>(attribute);
    std::string report = options.report;
    std::optional<std::string> error = "expected a string";
    if (text)
      error = applySettings(settings += " " + text.str(), options);
    if (!error)
      error = options.report == report
                  ? findConflict(options)
                  : "option 'report' covers the whole module, not one loop";
    if (error)
      return Obstacle{loop.getLoc(), kOptionsAttribute.str() + ": " + *error};
  }
  return std::nullopt;
}

static std::optional<Obstacle> addItems(AffineForOp root,
                                        PerfectionOptions options,
                                        std::vector<WorkItem> &worklist) {
  if (isSkipped(root)) {
    worklist.push_back({root, std::move(options), /*isSkipped=*/true});
    return std::nullopt;
  }
  LoopTree tree(root, /*isBand=*/true);
  if (auto error = applyAttributes(tree.getLoops(), options))
    return error;
  PerfectionOptions own = options;
  if (options.siblings != Siblings::Keep) {
    LoopTree whole(root, /*isBand=*/false);
    // A loop below a fork that asks for `siblings=keep` keeps that fork too.
    bool isKept = llvm::any_of(whole.getLoops(), [&](AffineForOp loop) {
      PerfectionOptions alone;
      return !applyAttributes(loop, alone) && alone.siblings == Siblings::Keep;
    });
    if (isKept)
      own.siblings = Siblings::Keep;
    else if (auto error = applyAttributes((tree = whole).getLoops(), own))
      return error;
  }
  for (AffineForOp inner : tree.findInnerRoots())
    if (auto error = addItems(inner, options, worklist))
      return error;
  worklist.push_back({root, std::move(own)});
  return std::nullopt;
}

std::variant<std::vector<WorkItem>, Obstacle>
polyperfect::collectWorklist(Operation *op, const PerfectionOptions &options) {
  std::vector<WorkItem> worklist;
  for (AffineForOp root : findRoots(op))
    if (std::optional<Obstacle> error = addItems(root, options, worklist))
      return std::move(*error);
  return worklist;
}
