// Attributes that say something of a loop's iterations. Later tools trust them,
// so one that a rewrite may have made false must go. They are known by their
// names, since each front end has its own.
#ifndef POLYPERFECT_LIB_ANALYSIS_CLAIMS_H
#define POLYPERFECT_LIB_ANALYSIS_CLAIMS_H

#include "mlir/IR/Operation.h"

namespace polyperfect {

enum class Claim : uint8_t {
  None,
  /// As `parallel` does, and a `loop_annotation` with `parallelAccesses`.
  Independence,
  TripCount,
  /// What --perfect-for-hls records. Any change to the nest may make it false.
  Timing,
};

Claim getClaim(mlir::NamedAttribute attribute);

bool claimsIndependence(mlir::Operation *loop);

/// Takes the attributes that make `claim` off `loop`.
void dropClaims(mlir::Operation *loop, Claim claim);

/// The remark for an attribute that a loop of the input had, and no new one
/// has.
std::string explainDropping(mlir::NamedAttribute attribute);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_CLAIMS_H
