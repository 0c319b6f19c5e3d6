#ifndef POLYPERFECT_POLYHEDRAL_STAGES_PREVIEW_H
#define POLYPERFECT_POLYHEDRAL_STAGES_PREVIEW_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

#include <array>

namespace polyperfect::poly {

/// The stages of one tree, less what the cost model does not look at: orphans
/// stay in their nest, and there is no isl tree and no guard. Plan.cpp gives
/// their order.
struct Preview {
  Node place(Node tree);
  Band concatenate(const Node &tree);
  static std::array<Band, 1> splitOrphans(Band band) {
    return {std::move(band)};
  }
  Band makeHull(Band band);
  PerfectNest embed(Band band);
  static void deriveGuards(const PerfectNest &) {}
  void add(PerfectNest perfect);

  const std::vector<bool> &isExpanded;
  const Request &request;
  Dependences &dependences;
  PerfectNest result = {};
};

/// The perfect nest that the later stages would make of the loop `tree`, for
/// the cost model. It has no guards, and must not be emitted. `isExpanded`
/// tells, for each storage, whether it became an array. Throws what those
/// stages throw.
PerfectNest previewNest(Node tree, const std::vector<bool> &isExpanded,
                        const Request &request, Dependences &dependences);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_PREVIEW_H
