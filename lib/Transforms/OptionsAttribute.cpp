#include "Transforms/OptionsAttribute.h"

#include "Emit/LoopAttributes.h"
#include "Model/LoopTree.h"
#include "polyhedral/FileName.h"

using namespace mlir;
using namespace polyperfect;

static constexpr StringLiteral kDenial = "distinct-args=false";

/// The option that names a file and differs between the two; empty if none
/// does.
static StringRef findModuleOption(const PerfectionOptions &before,
                                  const PerfectionOptions &after) {
  auto namesFile = [](StringRef value) {
    return poly::hasEnding(value, ".json");
  };
  if (after.report != before.report)
    return "option 'report'";
  if (after.exportGuards != before.exportGuards)
    return "option 'export-guards'";
  if (after.schedule != before.schedule && namesFile(after.schedule))
    return "a file for option 'schedule'";
  if (after.guards != before.guards && namesFile(after.guards))
    return "a file for option 'guards'";
  return "";
}

std::optional<Obstacle>
polyperfect::applyAttributes(ArrayRef<Operation *> loops,
                             PerfectionOptions &options) {
  std::string settings;
  auto apply = [&](Attribute attribute) -> std::optional<std::string> {
    auto text = dyn_cast<StringAttr>(attribute);
    if (!text)
      return "expected a string";
    PerfectionOptions alone = options;
    if (std::optional<std::string> error = applySettings(text.str(), alone))
      return error;
    if (StringRef option = findModuleOption(options, alone); !option.empty())
      return option.str() + " covers the whole module, not one loop";
    settings = mergeSettings(settings, text);
    if (auto error = applySettings(settings, options))
      return error;
    return findConflict(options);
  };
  for (Operation *loop : loops)
    if (Attribute attribute = loop->getDiscardableAttr(kOptionsAttribute))
      if (std::optional<std::string> error = apply(attribute))
        return Obstacle{loop->getLoc(),
                        kOptionsAttribute.str() + ": " + *error};
  return std::nullopt;
}

void polyperfect::applyDenials(Operation *root, PerfectionOptions &options) {
  if (!options.distinctArgs)
    return;
  auto visit = [&](Operation *op) {
    auto text =
        isLoop(op) ? op->getAttrOfType<StringAttr>(kOptionsAttribute) : nullptr;
    if (text && llvm::is_contained(splitSettings(text), kDenial))
      options.distinctArgs = false;
  };
  root->walk(visit);
  for (Operation *op = root->getParentOp(); op; op = op->getParentOp())
    visit(op);
}
