#ifndef POLYPERFECT_LIB_DRIVER_OUTCOME_H
#define POLYPERFECT_LIB_DRIVER_OUTCOME_H

#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Plan.h"
#include "polyperfect/Perfection.h"

namespace polyperfect {

/// What became of one nest.
struct Outcome {
  /// The outermost loops that stand in its place.
  llvm::SmallVector<mlir::Operation *, 2> loops;
  bool changed = false;
  /// One for each part that is still imperfect.
  llvm::SmallVector<Obstacle, 0> obstacles = {};
  /// Null for a nest that was skipped, was perfect, or could not be read.
  std::shared_ptr<const poly::Plan> plan = nullptr;
  /// What was made, if the plan does not tell.
  std::string summary = {};
  /// What was asked for and not done, though the nest is perfect.
  std::vector<std::string> notes = {};
  /// What the output wastes.
  std::vector<std::string> warnings = {};
  /// Set if the request `estimates`, or if `profitable` left the outermost
  /// loop.
  poly::Estimates estimates = {};
  /// Whether its outer loops are left to a host. The first note then says why.
  bool isOutlined = false;
  /// Whether the order that was asked for was given up.
  bool hasFallenBack = false;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_OUTCOME_H
