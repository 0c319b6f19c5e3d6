#include "Model/LoopDirectives.h"

#include "Analysis/EnclosingContext.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace polyperfect;

/// The value of the member `name` of a structured directive; empty if it has
/// none. Its dialect is not ours to load, so this reads its text.
static std::string getMember(Attribute directive, StringRef name) {
  if (!directive)
    return "";
  std::string text = llvm::to_string(directive);
  SmallVector<StringRef> members;
  llvm::SplitString(text, members, "<>{},:");
  for (StringRef member : members)
    if (auto [key, value] = member.split('='); key.trim() == name)
      return value.trim().str();
  return "";
}

/// Null if `loop` lacks the attribute, or sets it to `false`.
static Attribute getDirective(Operation *loop, StringRef name) {
  Attribute directive = loop->getDiscardableAttr(name);
  auto flag = dyn_cast_if_present<BoolAttr>(directive);
  return flag && !flag.getValue() ? nullptr : directive;
}

/// 0 unless `directive` is a positive number.
static uint64_t getNumber(Attribute directive) {
  auto number = dyn_cast_if_present<IntegerAttr>(directive);
  if (!number || isa<BoolAttr>(number) ||
      (number.getValue().isNegative() && !number.getType().isUnsignedInteger()))
    return 0;
  return number.getValue().getLimitedValue();
}

uint64_t polyperfect::getUnrollFactor(Operation *loop,
                                      const NestRequest &request) {
  return std::max<uint64_t>(
      getNumber(getDirective(loop, request.unrollAttribute)), 1);
}

bool polyperfect::isUnrolled(Operation *loop, const NestRequest &request) {
  Attribute directive = getDirective(loop, request.unrollAttribute);
  uint64_t factor = getNumber(directive);
  // A factor of 1 asks not to unroll.
  return directive && factor != 1 &&
         (factor == 0 || findTripCounts(loop).greatest <= factor);
}

std::optional<NamedAttribute>
polyperfect::getPipelineDirective(Operation *loop, const NestRequest &request) {
  for (NamedAttribute own : loop->getDiscardableAttrs())
    if (own.getName() == kLoopDirective
            ? getMember(own.getValue(), "pipeline") == "true"
            : own.getName() == request.pipelineAttribute &&
                  getDirective(loop, own.getName()))
      return own;
  return std::nullopt;
}

uint64_t polyperfect::getTargetII(Attribute directive) {
  uint64_t ii = getNumber(directive);
  for (StringRef name : {"targetII", "target_ii"})
    if (ii == 0 && !llvm::to_integer(getMember(directive, name), ii))
      ii = 0;
  return ii;
}

bool polyperfect::asksToFlatten(Operation *loop) {
  return getMember(loop->getDiscardableAttr(kLoopDirective), "flatten") ==
         "true";
}

bool polyperfect::isDataflow(Operation *op) {
  Attribute directive = op->getDiscardableAttr(kLoopDirective);
  return getMember(directive ? directive
                             : op->getDiscardableAttr("func_directive"),
                   "dataflow") == "true";
}
