#include "polyhedral/Stages/Preview.h"

#include "polyhedral/Stages/Carry.h"
#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Embed.h"
#include "polyhedral/Stages/Hull.h"
#include "polyhedral/Stages/Place.h"
#include "polyhedral/Stages/Widen.h"

using namespace polyperfect;
using namespace polyperfect::poly;

PerfectNest poly::previewNest(Node tree, const std::vector<bool> &isExpanded,
                              const Request &request,
                              Dependences &dependences) {
  const Scop &scop = dependences.getScop();
  Prover &prover = dependences.getProver();
  place(tree, isExpanded, dependences);
  Band band = concatenate(tree, scop.enclosing, prover).band;
  findFirstUses(band, scop, isExpanded);
  sinkStarts(band, scop, request, prover);
  makeHull(band, request, /*hasInputLoops=*/false, prover);
  PerfectNest perfect = embed(std::move(band), scop, {});
  planCarrying(perfect, scop, isExpanded, request, prover);
  return perfect;
}
