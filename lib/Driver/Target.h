#ifndef POLYPERFECT_LIB_DRIVER_TARGET_H
#define POLYPERFECT_LIB_DRIVER_TARGET_H

#include "Driver/Division.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// What a pipeline adds before and after the driver. Its steps touch nothing
/// outside one function. They emit their own diagnostics, and after an error
/// the function gets its old body back.
class Target {
public:
  virtual ~Target() = default;

  virtual poly::Consumer getConsumer() const = 0;

  /// Makes the changes that must come before perfection.
  virtual void prepare(mlir::FunctionOpInterface /*function*/,
                       const Resolver & /*resolver*/,
                       poly::PlanCache & /*plans*/) const {}

  /// May leave the outer loops of a nest to a host, and outline the others.
  virtual Division divide(mlir::RewriterBase & /*rewriter*/,
                          const WorkItem & /*item*/,
                          const Resolver & /*resolver*/,
                          poly::PlanCache & /*plans*/) const {
    return {};
  }

  /// Gives the perfect nests their last form, and checks it. Their guards are
  /// still `affine.if`. Throws an `Obstacle` if a rewrite was cut short, or its
  /// result is of no use.
  virtual void finish(mlir::FunctionOpInterface /*function*/,
                      const Resolver & /*resolver*/) const {}
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_TARGET_H
