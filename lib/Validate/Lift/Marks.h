// What a normalized copy of a function notes on its operations. No file can
// spell a mark, and two operations that differ in one are not identical.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_MARKS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_MARKS_H

#include "mlir/IR/Operation.h"

namespace polyperfect::validate {

enum class Mark : uint8_t {
  /// A loop whose iterations may run in any order, or at once.
  Parallel,
  /// An `alloca` that stands for a vector register, and takes no stack.
  Register,
  /// An `alloca` of an inlined function, whose return gives it back.
  Framed,
  /// A branch that skips an access past the end of its memref.
  Masked,
  /// A branch on the condition of an assertion.
  Asserted,
  /// A branch whose first arm is left out, and must be shown never to run.
  Excluded,
};

void setMark(mlir::Operation *op, Mark mark);
/// Null if `op` lacks the mark.
mlir::Attribute getMark(mlir::Operation *op, Mark mark);
bool holdsMark(mlir::Operation *root, Mark mark);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_MARKS_H
