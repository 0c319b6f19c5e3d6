#include "Analysis/Claims.h"

#include "Analysis/HlsFacts.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace polyperfect;

Claim polyperfect::getClaim(NamedAttribute attribute) {
  StringRef name = attribute.getName();
  if (llvm::is_contained({hls::kII, hls::kFlatten, hls::kTripCount,
                          hls::kDistances, hls::kArray},
                         name))
    return Claim::Timing;
  auto flag = dyn_cast<BoolAttr>(attribute.getValue());
  if (name.starts_with("polyperfect.") || (flag && !flag.getValue()))
    return Claim::None;
  for (StringRef word : {"parallel", "dependen", "ivdep", "coincident", "simd"})
    if (name.contains_insensitive(word))
      return Claim::Independence;
  bool namesAccesses = false;
  attribute.getValue().walk([&](Attribute part) {
    namesAccesses |=
        part.getAbstractAttribute().getName() == "llvm.access_group";
  });
  if (namesAccesses)
    return Claim::Independence;
  return name.starts_with_insensitive("trip") ||
                 name.contains_insensitive("_trip") ||
                 name.contains_insensitive("tripcount") ||
                 name.contains(".trip")
             ? Claim::TripCount
             : Claim::None;
}

bool polyperfect::claimsIndependence(Operation *loop) {
  return llvm::any_of(loop->getDiscardableAttrs(), [](NamedAttribute own) {
    return getClaim(own) == Claim::Independence;
  });
}

void polyperfect::dropClaims(Operation *loop, Claim claim) {
  for (NamedAttribute attribute : loop->getDiscardableAttrDictionary())
    if (getClaim(attribute) == claim)
      loop->removeDiscardableAttr(attribute.getName());
}

std::string polyperfect::explainDropping(NamedAttribute attribute) {
  std::string name = "attribute '" + attribute.getName().str();
  if (getClaim(attribute) != Claim::None)
    return name + "' dropped: it might not hold for the new loop";
  if (!isa<UnitAttr>(attribute.getValue()))
    name += " = " + llvm::to_string(attribute.getValue());
  return name + "' dropped: its loop is gone, or is merged with one that has "
                "another value";
}
