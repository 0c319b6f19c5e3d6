#ifndef POLYPERFECT_POLYHEDRAL_STAGES_DISTRIBUTE_H
#define POLYPERFECT_POLYHEDRAL_STAGES_DISTRIBUTE_H

#include "polyhedral/Analysis/Dependences.h"

namespace polyperfect::poly {

/// A scalar that becomes an array, with one dimension for each loop of the nest
/// in its scope. The subscript is `floor((counter - origin) / step)`.
struct Expansion {
  struct Dimension {
    Expr origin;
    int64_t step;
    /// Never negative.
    Expr size;
  };
  unsigned storage;
  std::vector<Dimension> dimensions;
};

struct Distribution {
  /// Loops that run one after the other.
  std::vector<Node> trees;
  std::vector<Expansion> expansions;
};

struct DistributeOptions {
  /// Whether sibling loops may part.
  bool siblings = true;
  /// Whether prologues and epilogues part from their loops where they can.
  bool statements = false;
  bool mayExpand = true;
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
