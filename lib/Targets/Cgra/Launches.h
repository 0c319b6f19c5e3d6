// Only finished code shows its padding and the size of its body. So to price a
// loop, a copy of it goes through the driver and the last steps as a kernel.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_LAUNCHES_H
#define POLYPERFECT_LIB_TARGETS_CGRA_LAUNCHES_H

#include "Driver/Worklist.h"
#include "Targets/Cgra/Price.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// How a loop, with all that is in it, gets to the array.
enum class Launch : uint8_t {
  /// The nest stays in its function.
  InPlace,
  AsKernel,
  /// As a kernel, after `moveAccessesToHost`.
  WithHostAccesses
};

/// Launches the loops of one nest, for which `request` holds.
class Launcher {
public:
  Launcher(const NestRequest &request, const Resolver &resolver,
           poly::PlanCache &plans)
      : request(request), resolver(resolver), plans(plans) {}

  /// The price of `loop` in all of `runs`. Nothing if it cannot be launched so,
  /// or would break the contract. The IR stays as it was.
  std::optional<Price> price(mlir::Operation *loop, Launch launch,
                             const HostSamples &runs) const;

  /// Replaces `loop` by a pending kernel, and returns the nest in that. Null if
  /// it has no price; the IR is then of no use. May throw an `Obstacle`.
  mlir::Operation *outline(mlir::RewriterBase &rewriter, mlir::Operation *loop,
                           Launch launch, llvm::StringRef name) const;

  /// The work that is left on such a `nest`.
  WorkItem makeItem(mlir::Operation *nest) const;

private:
  const NestRequest &request;
  const Resolver &resolver;
  poly::PlanCache &plans;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_LAUNCHES_H
