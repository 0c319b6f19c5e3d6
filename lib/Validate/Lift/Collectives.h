// Operations that a group of threads must reach together, such as barriers and
// shuffles. The proof follows one thread, so it cannot see when they are
// misplaced.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_COLLECTIVES_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_COLLECTIVES_H

#include "mlir/IR/Operation.h"

namespace polyperfect::validate {

class Collectives {
public:
  /// `function` must stand in its module. With `followCalls`, the bodies of
  /// callees are searched too.
  Collectives(mlir::Operation *function, bool followCalls);

  /// Whether a group of threads is known to run the function.
  bool isRunByGroup() const { return runByGroup; }

  /// Whether `op`, or what it runs on the same thread, may be collective.
  bool mayBeIn(mlir::Operation *op) const;

private:
  mlir::Operation *function;
  bool followCalls;
  bool runByGroup = false;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_COLLECTIVES_H
