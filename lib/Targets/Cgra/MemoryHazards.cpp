#include "Targets/Cgra/MemoryHazards.h"

#include "Analysis/Effects.h"
#include "Model/NestModel.h"
#include "polyhedral/Cost/Estimate.h"

using namespace mlir;
using namespace polyperfect;

bool polyperfect::hasTooManyAccesses(affine::AffineForOp loop) {
  return collectEffects(loop).size() > kMaxComparedAccesses;
}

HazardAnalysis polyperfect::findHazards(const BandModel &band,
                                        const LoweredBody &body,
                                        const NestRequest &request) {
  HazardAnalysis analysis;
  if (!band.getModel()) {
    analysis.doubt = band.getObstacle();
    return analysis;
  }
  const NestModel &model = *band.getModel();
  poly::Pipeline pipeline = poly::findPipelines(model.scop).front();

  // Anything but a load or a store breaks another point of the contract.
  DenseMap<Operation *, poly::BodyAccess> modelled;
  for (auto [part, own] : llvm::enumerate(pipeline.body))
    for (auto [op, position] : model.code[own.statement.id].accessors)
      modelled[op] = {unsigned(part),
                      model.scop.bodies[own.statement.id].accesses[position]};
  std::vector<poly::BodyAccess> accesses;
  for (Operation *op : listAccesses(band.getBand().back()))
    accesses.push_back(modelled.lookup(op));

  poly::Parameters parameters(model.scop.numParameters);
  poly::Dependences dependences(model.scop, parameters, request.maxOperations);
  try {
    poly::RecurrenceQuery query{[&](unsigned source, unsigned sink) {
      return body.safeDistances[sink][source];
    }};
    analysis.hazards =
        poly::findMemoryRecurrences(pipeline, accesses, query, dependences);
    poly::Loops outer(pipeline.loops.begin(), pipeline.loops.end() - 1);
    analysis.rowLength = poly::estimateIterations(pipeline.loops, parameters) /
                         poly::estimateIterations(outer, parameters);
  } catch (const poly::Overflow &overflow) {
    analysis.doubt = overflow.what();
  }
  if (dependences.isSpent())
    analysis.doubt = "isl spent its budget; raise max-operations";
  return analysis;
}
