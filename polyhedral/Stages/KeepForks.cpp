#include "polyhedral/Stages/KeepForks.h"

#include "polyhedral/Cost/Pipeline.h"

using namespace polyperfect;
using namespace polyperfect::poly;

std::vector<Band> poly::keepForks(const Node &root, const Scop &scop) {
  if (std::any_of(scop.storages.begin(), scop.storages.end(),
                  std::mem_fn(&Storage::isTensor)))
    throw Refusal(
        "a tensor would pass between its nests, which might not bufferize");
  std::vector<Pipeline> segments = findSegments(root, scop, {});
  std::vector<Band> bands;
  for (size_t k = 0; k < segments.size(); ++k) {
    Pipeline &own = segments[k];
    unsigned depth = own.loops.size();
    Band band{own.loops, unsigned(scop.enclosing.size()), {}, own.entry};
    band.numShared = own.numShared;
    band.numOutside =
        own.isStraight()
            ? depth
            : std::max(
                  {own.numShared, own.entry.depth(),
                   k + 1 < segments.size() ? segments[k + 1].numShared : 0});
    for (Pipeline::Part &part : own.body)
      band.statements.push_back({std::move(part.statement), depth});
    bands.push_back(std::move(band));
  }
  return bands;
}
