#include "Validate/Resources.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

void polyperfect::mergeEqualResources(Operation *before, Operation *after) {
  DenseMap<std::pair<Type, StringRef>, Attribute> firsts;
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](DenseResourceElementsAttr resource) -> Attribute {
    const AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob)
      return resource;
    StringRef bytes(blob->getData().data(), blob->getData().size());
    return firsts.try_emplace({resource.getType(), bytes}, resource)
        .first->second;
  });
  replacer.recursivelyReplaceElementsIn(before);
  replacer.recursivelyReplaceElementsIn(after);
}
