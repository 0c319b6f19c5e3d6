#include "Targets/Cgra/MemoryHazards.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Cost/Datapaths.h"
#include "polyhedral/Cost/CostModel.h"
#include "polyhedral/Cost/Estimate.h"

#include <map>

using namespace mlir;
using namespace polyperfect;

static constexpr size_t kMaxAccesses = 100;

bool polyperfect::hasTooManyAccesses(affine::AffineForOp loop) {
  return collectEffects(loop).size() > kMaxAccesses;
}

/// One that holds all accesses, as that of padding does, delays them alike.
static unsigned countBranches(affine::AffineForOp loop) {
  size_t numEffects = collectEffects(loop).size();
  unsigned branches = 0;
  loop.walk([&](Operation *op) {
    branches += isBranch(op) && collectEffects(op).size() < numEffects;
  });
  return branches;
}

HazardAnalysis::HazardAnalysis(ArrayRef<affine::AffineForOp> band,
                               const NestRequest &request)
    : request(request) {
  if (hasTooManyAccesses(band.back())) {
    doubt =
        "the body has more than " + std::to_string(kMaxAccesses) + " accesses";
    return;
  }
  auto read = buildModel(LoopTree(band), request);
  if (auto *obstacle = std::get_if<Obstacle>(&read)) {
    doubt = obstacle->reason;
    return;
  }
  NestModel &model = std::get<NestModel>(read);
  readDatapaths(model);
  poly::Pipeline pipeline = poly::findPipelines(model.scop).front();
  timing = poly::timeBody(pipeline, model.scop, /*usesSelects=*/false);

  // Anything but a load or a store breaks another point of the contract.
  auto findAccessor = [&](const poly::BodyTiming::MemoryAccess &access) {
    const Code &code = model.code[pipeline.body[access.part].statement.action];
    for (auto [op, position] : code.accessors)
      if (position == access.position && asElementAccess(op))
        return op;
    return static_cast<Operation *>(nullptr);
  };
  llvm::erase_if(timing.accesses, std::not_fn(findAccessor));
  accessors = llvm::map_to_vector(timing.accesses, findAccessor);

  poly::Parameters parameters(model.scop.numParameters);
  poly::Dependences dependences(model.scop, parameters, request.maxOperations);
  try {
    poly::RecurrenceQuery query{
        poly::safeInterval(timing, poly::Machine(request), /*isPadded=*/false)};
    query.storeSlack = poly::Machine::storeSlack(countBranches(band.back()));
    recurrences =
        poly::findMemoryRecurrences(pipeline, timing, query, dependences);
    poly::Loops outer(pipeline.loops.begin(), pipeline.loops.end() - 1);
    rowLength = poly::estimateIterations(pipeline.loops, parameters) /
                poly::estimateIterations(outer, parameters);
  } catch (const poly::Overflow &overflow) {
    doubt = overflow.what();
  }
  if (dependences.isSpent())
    doubt = "isl spent its budget; raise max-operations";
}

SmallVector<MemoryHazard> HazardAnalysis::getHazards() const {
  unsigned interval =
      poly::safeInterval(timing, poly::Machine(request), /*isPadded=*/false);
  std::map<unsigned, MemoryHazard> bySink;
  for (const poly::MemoryRecurrence &recurrence : recurrences) {
    MemoryHazard hazard{accessors[recurrence.source],
                        accessors[recurrence.sink], recurrence.distance,
                        (recurrence.cycles + interval - 1) / interval};
    MemoryHazard &known =
        bySink.try_emplace(recurrence.sink, hazard).first->second;
    if (hazard.distance < known.distance)
      known = hazard;
  }
  return llvm::to_vector(llvm::make_second_range(bySink));
}

poly::Padding HazardAnalysis::choosePadding() const {
  return poly::choosePadding(recurrences, timing, poly::Machine(request),
                             rowLength);
}

double HazardAnalysis::estimatePaddedRow() const {
  unsigned interval =
      poly::Machine(request).interval(timing.operations, timing.recurrence);
  return countPaddedRow(choosePadding()) * interval;
}
