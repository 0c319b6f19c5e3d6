#include "Emit/LoopAttributes.h"

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

SmallVector<StringRef> polyperfect::splitSettings(StringRef settings) {
  SmallVector<StringRef> words;
  llvm::SplitString(settings, words);
  return words;
}

static bool isPromise(StringRef setting) {
  return setting == "distinct-args" || setting == "distinct-args=true" ||
         setting == "empty-loops=assume-none";
}

std::string polyperfect::mergeSettings(StringRef first, StringRef second) {
  llvm::SmallSetVector<StringRef, 8> all;
  for (StringRef settings : {first, second})
    for (StringRef setting : splitSettings(settings))
      all.insert(setting);
  SmallVector<StringRef> kept(all.getArrayRef());
  for (StringRef promise : llvm::make_filter_range(all, isPromise))
    if (llvm::any_of(kept, [&](StringRef other) {
          return other != promise &&
                 other.split('=').first == promise.split('=').first;
        }))
      llvm::erase(kept, promise);
  return llvm::join(kept, " ");
}

template <typename Loop>
static std::string settingsOf(ArrayRef<Loop> loops) {
  std::string settings;
  for (Operation *loop : loops)
    if (auto own = loop->getAttrOfType<StringAttr>(kOptionsAttribute))
      settings = mergeSettings(settings, own);
  return settings;
}

NamedAttrList polyperfect::mergeAttributes(ArrayRef<Operation *> loops) {
  NamedAttrList attributes;
  for (Operation *loop : llvm::reverse(loops))
    for (NamedAttribute attribute : loop->getDiscardableAttrs())
      attributes.set(attribute.getName(), attribute.getValue());
  if (loops.size() > 1 && attributes.get(kOptionsAttribute))
    attributes.set(
        kOptionsAttribute,
        StringAttr::get(loops.front()->getContext(), settingsOf(loops)));
  return attributes;
}

void polyperfect::restoreOptions(RewriterBase &rewriter,
                                 ArrayRef<AffineForOp> input,
                                 ArrayRef<AffineForOp> band) {
  std::string wanted = settingsOf(input);
  if (wanted.empty())
    return;
  std::string kept = settingsOf(band);
  AffineForOp root = band.front();
  for (StringRef setting : splitSettings(wanted))
    if (!llvm::is_contained(splitSettings(kept), setting))
      rewriter.modifyOpInPlace(root, [&] {
        root->setDiscardableAttr(kOptionsAttribute,
                                 rewriter.getStringAttr(mergeSettings(
                                     settingsOf(band.take_front()), setting)));
      });
}
