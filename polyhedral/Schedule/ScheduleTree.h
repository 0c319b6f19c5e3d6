// Closed forms as isl's schedule trees. The statement with id `k` is named
// `Sk`, and its coordinates are the counters of the loops around it.
#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULETREE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULETREE_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

std::string nameOf(const Statement &statement);

/// The tree of the loop `root`, which has no conditions left: a band node for
/// each loop and a sequence node for each body.
isl::schedule buildSchedule(const IslContext &isl, const Node &root,
                            const Loops &enclosing, const Condition &context,
                            const Parameters &parameters);
/// The same, in the context of `prover`.
isl::schedule buildSchedule(const Node &root, const Loops &enclosing,
                            const Prover &prover);

/// What a tree can say beyond the order.
struct Annotations {
  /// Of the band.
  bool isPermutable = false;
  std::vector<bool> isCoincident;
  /// For each statement, the mark nodes above it, outermost first.
  std::vector<std::vector<std::string>> marks;
};

/// One band node over one sequence node, which has a filter for each statement
/// of `perfect`. A statement's domain is the part of the hull in which it must
/// run; that of an initial operand is the first iteration of its loops. Where
/// a statement stands in several places, the later ones are `Sk_1`, `Sk_2`...
isl::schedule buildSchedule(const IslContext &isl, const PerfectNest &perfect,
                            const Prover &prover);

/// `{ [i] }`: the iterations of the loops of `perfect`, with what `prover`
/// knows of their parameters.
Condition findHull(const PerfectNest &perfect, const Prover &prover);

/// `{ [i] }` for each block of `perfect`: the domain that its statements have
/// in `tree`, which `buildSchedule` made of it.
std::vector<isl::set> readDomains(const IslContext &isl,
                                  const isl::schedule &tree,
                                  const PerfectNest &perfect);

/// That `tree`, with `annotations`.
isl::schedule annotate(const IslContext &isl, const isl::schedule &tree,
                       const PerfectNest &perfect,
                       const Annotations &annotations);

/// Puts mark nodes above `node`, and returns the outermost. isl cannot read a
/// mark on a leaf, so that gets a band without members below it.
isl::schedule_node insertMarks(const IslContext &isl, isl::schedule_node node,
                               const std::vector<std::string> &marks);

/// `parts`, of which there must be one, below a sequence node.
isl::schedule inSequence(const IslContext &isl,
                         const std::vector<isl::schedule> &parts);

/// In the block style of isl's YAML form.
std::string toYaml(const isl::schedule &schedule);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULETREE_H
