#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_OBSTACLE_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_OBSTACLE_H

#include "mlir/IR/Operation.h"

#include <isl/cpp.h>

#include <optional>
#include <string>

namespace polyperfect::validate {

/// What ends a proof. It is thrown like isl's own errors, and like them must
/// not pass through a frame of MLIR. It never means that the code is wrong.
struct Obstacle {
  std::string reason;
  /// Either may be null.
  mlir::Operation *beforeOp = nullptr, *afterOp = nullptr;
  /// The parameters for which the proof fails, if they are known.
  std::optional<isl::set> sizes = std::nullopt;
};

enum class Side : uint8_t { Before, After };

[[noreturn]] inline void giveUp(Side side, mlir::Operation *op,
                                std::string reason) {
  throw Obstacle{std::move(reason), side == Side::Before ? op : nullptr,
                 side == Side::After ? op : nullptr};
}

inline std::string quoteName(mlir::Operation *op) {
  return "'" + op->getName().getStringRef().str() + "'";
}

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_OBSTACLE_H
