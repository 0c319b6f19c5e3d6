#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_PERFECTTREE_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_PERFECTTREE_H

#include "polyhedral/Plan.h"
#include "polyhedral/Standalone/TreeModel.h"

namespace polyperfect::poly {

/// The plan of a model: one perfect nest.
struct TreePlan {
  PerfectNest nest;
  /// The tree's own are the inputs. Those of the model follow, then the plan's.
  Parameters parameters;
  /// A sentence about idle iterations, if there are many.
  std::optional<std::string> warning;

  /// The model's loop 0 is left out, unless it is the only one.
  unsigned getFirstLoop() const { return nest.loops.size() > 1; }
};

/// Why `options` need more than a tree can tell, if they do.
std::optional<std::string> findTreeConflict(const PerfectionOptions &options);

/// Siblings are concatenated, which keeps the order. Throws `Refusal`.
TreePlan planTree(const TreeModel &model, Request request);

/// The domain of `tree` and the context of `model`, over one band node that
/// maps each instance to its iteration of the plan, over one sequence node.
/// Derived parameters are written out, so the band may be piecewise. It has the
/// marks and band properties of `tree` that still hold.
isl::schedule buildPerfectTree(IslContext &isl, const isl::schedule &tree,
                               const TreeModel &model, const TreePlan &plan);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_PERFECTTREE_H
