#include "polyhedral/Stages/Preview.h"

#include "polyhedral/Stages/Carry.h"
#include "polyhedral/Stages/Concatenate.h"
#include "polyhedral/Stages/Embed.h"
#include "polyhedral/Stages/Hull.h"
#include "polyhedral/Stages/Place.h"
#include "polyhedral/Stages/Widen.h"

using namespace polyperfect;
using namespace polyperfect::poly;

Node Preview::place(Node tree) {
  poly::place(tree, isExpanded, dependences);
  return tree;
}

Band Preview::concatenate(const Node &tree) {
  const Scop &scop = dependences.getScop();
  Band band =
      poly::concatenate(tree, scop.enclosing, dependences.getProver()).band;
  findFirstUses(band, scop, isExpanded);
  return band;
}

Band Preview::makeHull(Band band) {
  sinkStarts(band, dependences.getScop(), request, dependences.getProver());
  poly::makeHull(band, request, /*hasInputLoops=*/false,
                 dependences.getProver());
  return band;
}

PerfectNest Preview::embed(Band band) {
  return poly::embed(std::move(band), dependences.getScop(), {});
}

void Preview::add(PerfectNest perfect) {
  planCarrying(perfect, dependences.getScop(), isExpanded, request,
               dependences.getProver());
  result = std::move(perfect);
}
