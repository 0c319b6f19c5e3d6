// Nests as isl schedule trees. The statement of action `k` is named `Sk`, and a
// block takes the name of its first statement.
#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULETREE_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULETREE_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Model/PerfectNest.h"

namespace polyperfect::poly {

std::string nameOf(const Statement &statement);

/// The tree of the loop `root`, which has no conditions left: a band node for
/// each loop and a sequence node for each body.
isl::schedule buildSchedule(const Node &root, const Loops &enclosing,
                            const Prover &prover);

/// `{ [i0, ...] }`: the iterations of `perfect`, under what is known of the
/// parameters.
isl::set buildHull(const PerfectNest &perfect, const Prover &prover);

/// One band node over one sequence node, which has a filter for each block of
/// `perfect`. A block's domain is the part of `hull` in which it must run.
isl::schedule buildSchedule(const PerfectNest &perfect, const isl::set &hull,
                            const Prover &prover);

/// `{ [i0, ...] }` for each filter of such a tree, in order: its statement's
/// domain, as iterations of the band.
std::vector<isl::set> readDomains(const isl::schedule &schedule,
                                  const IslContext &isl);

/// In the block style of isl's YAML form.
std::string toYaml(const isl::schedule &schedule);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_SCHEDULETREE_H
