#include "Validate/Lift/Marks.h"

#include <array>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static StringRef getAttributeName(Mark mark) {
  static constexpr std::array<StringLiteral, 6> kNames = {
      "polyperfect.parallel", "polyperfect.register", "polyperfect.framed",
      "polyperfect.masked",   "polyperfect.asserted", "polyperfect.excluded"};
  return kNames[llvm::to_underlying(mark)];
}

// An opaque location is the one attribute that the parsers never make.
void validate::setMark(Operation *op, Mark mark) {
  op->setDiscardableAttr(getAttributeName(mark),
                         OpaqueLoc::get<void *>(nullptr, op->getContext()));
}

Attribute validate::getMark(Operation *op, Mark mark) {
  return dyn_cast_if_present<OpaqueLoc>(
      op->getDiscardableAttr(getAttributeName(mark)));
}

bool validate::holdsMark(Operation *root, Mark mark) {
  return root
      ->walk([&](Operation *op) {
        return getMark(op, mark) ? WalkResult::interrupt()
                                 : WalkResult::advance();
      })
      .wasInterrupted();
}
