#ifndef POLYPERFECT_POLYHEDRAL_STAGES_DISTRIBUTE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_DISTRIBUTE_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Model/Schedule.h"

namespace polyperfect::poly {

using Distribution = Schedule;

struct DistributeOptions {
  /// Whether sibling loops may part.
  bool siblings = true;
  /// Whether prologues and epilogues part from their loops where they can.
  bool statements = false;
  bool mayExpand = true;
  /// For each array that a scalar becomes.
  uint64_t maxScratchBytes = UINT64_MAX;
};

/// Gives groups of statements their own copies of the loops of `root`.
///
/// Each group is a union of strongly connected components of the dependence
/// graph, and the groups follow its edges, so every dependence is kept. A
/// private scalar ties its statements together, unless expanding it is what
/// lets them part.
Distribution distribute(const Node &root, DistributeOptions options,
                        Dependences &dependences, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_DISTRIBUTE_H
