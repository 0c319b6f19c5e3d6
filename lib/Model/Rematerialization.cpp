#include "Model/Rematerialization.h"

#include "Analysis/Effects.h"

using namespace mlir;
using namespace polyperfect;

std::optional<Rematerialization>
polyperfect::findRematerialization(Value value,
                                   const Rematerializations &rematerialized,
                                   const LoopTree &tree) {
  if (auto known = rematerialized.find(value); known != rematerialized.end())
    return known->second;
  return tree.defines(value) ? std::nullopt
                             : std::optional(Rematerialization::Invariant);
}

std::optional<Rematerialization> polyperfect::chooseRematerialization(
    Operation *op, const Rematerializations &rematerialized,
    const LoopTree &tree, IndexReader &reader) {
  if (op->getNumResults() == 0 || op->getNumRegions() > 0)
    return std::nullopt;
  // Nothing would ask for a dead operation, and it is not ours to drop.
  if (op->use_empty())
    return std::nullopt;
  if (reader.isInvariant(op->getResult(0)))
    return Rematerialization::Invariant;
  if (!isSafeToRepeat(op))
    return std::nullopt;
  Rematerialization rematerialization = isSafeToSpeculate(op)
                                            ? Rematerialization::Unguarded
                                            : Rematerialization::AtUse;
  for (Value operand : op->getOperands()) {
    std::optional<Rematerialization> own =
        findRematerialization(operand, rematerialized, tree);
    if (!own)
      return std::nullopt;
    rematerialization = std::max(rematerialization, *own);
  }
  return rematerialization;
}
