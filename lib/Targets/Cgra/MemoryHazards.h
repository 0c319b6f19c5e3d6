// A mapper that knows only the values of a body overlaps its iterations without
// regard to memory. These are the dependences that it might then break.
#ifndef POLYPERFECT_LIB_TARGETS_CGRA_MEMORYHAZARDS_H
#define POLYPERFECT_LIB_TARGETS_CGRA_MEMORYHAZARDS_H

#include "Forms/BandModel.h"
#include "Targets/Cgra/LoweredBody.h"
#include "polyhedral/Cost/MemoryRecurrences.h"

namespace polyperfect {

inline constexpr size_t kMaxComparedAccesses = 100;

/// Whether the body of `loop` has too many accesses to compare in pairs. It
/// then has far more than a CGRA can hold.
bool hasTooManyAccesses(mlir::affine::AffineForOp loop);

struct HazardAnalysis {
  /// The dependences between iterations that are shorter than their safe
  /// distance, for any sizes. Their ends are positions in `listAccesses`.
  std::vector<poly::MemoryRecurrence> hazards;
  /// The iterations of the innermost loop, at the nominal size.
  double rowLength = 1;
  /// Why the band has no model, or why its hazards may be no real ones.
  std::optional<std::string> doubt;
};

/// The hazards of the iterations of `band`, if its body runs as `body` does.
/// That may be another form of it, with the same accesses.
HazardAnalysis findHazards(const BandModel &band, const LoweredBody &body,
                           const NestRequest &request);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TARGETS_CGRA_MEMORYHAZARDS_H
