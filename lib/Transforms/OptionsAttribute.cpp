#include "Transforms/OptionsAttribute.h"

#include "Model/LoopTree.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;

static constexpr StringLiteral kOptionsAttribute = "polyperfect.options";
static constexpr StringLiteral kDenial = "distinct-args=false";

static SmallVector<StringRef> splitSettings(StringAttr text) {
  SmallVector<StringRef> settings;
  llvm::SplitString(text.getValue(), settings);
  return settings;
}

static bool isPromise(StringRef setting) {
  return setting == "distinct-args" || setting == "distinct-args=true" ||
         setting == "empty-loops=assume-none";
}

/// Adds `setting` to those of the loops before, unless it is a promise that one
/// of them does not make. It takes the place of a promise that it does not
/// make.
static void addSetting(StringRef setting, SmallVectorImpl<StringRef> &earlier) {
  auto *rival = llvm::find_if(earlier, [&](StringRef other) {
    return other.split('=').first == setting.split('=').first;
  });
  if (rival != earlier.end() && isPromise(*rival))
    *rival = setting;
  else if (rival == earlier.end() || !isPromise(setting))
    earlier.push_back(setting);
}

/// The option that names a file and differs between the two; empty if none
/// does.
static StringRef findModuleOption(const PerfectionOptions &before,
                                  const PerfectionOptions &after) {
  auto namesFile = [](StringRef value) { return value.ends_with(".json"); };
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
  SmallVector<StringRef> settings;
  auto apply = [&](Attribute attribute) -> std::optional<std::string> {
    auto text = dyn_cast<StringAttr>(attribute);
    if (!text)
      return "expected a string";
    PerfectionOptions alone = options;
    if (std::optional<std::string> error = applySettings(text.str(), alone))
      return error;
    if (StringRef option = findModuleOption(options, alone); !option.empty())
      return option.str() + " covers the whole module, not one loop";
    for (StringRef setting : splitSettings(text))
      addSetting(setting, settings);
    if (auto error = applySettings(llvm::join(settings, " "), options))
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
