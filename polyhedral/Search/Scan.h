// From rows to loops by Fourier-Motzkin elimination. This is the fast path for
// the rows of the search; TreeReader.h takes any schedule.
#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_SCAN_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_SCAN_H

#include "polyhedral/Search/Rows.h"

namespace polyperfect::poly {

/// A candidate for part of a schedule: a loop over `row` around `body`, or else
/// one statement.
struct Candidate {
  Row row = {};
  std::vector<Candidate> body = {};
  unsigned statement = 0;
};
using Candidates = std::vector<Candidate>;

/// The loops that run `orders`, as `reorder` takes them. `instanceSets` are
/// those of the input, by position, and `enclosing` is around them.
///
/// There are none unless the input's steps are 1, and the rows of each
/// statement can be solved for its counters one by one. Each statement then
/// keeps its exact domain, and the loops cover its projections, so each
/// instance runs once.
std::optional<std::vector<Node>>
scan(const Candidates &orders,
     const std::vector<StatementInstances> &instanceSets,
     const Loops &enclosing, Prover &prover);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_SCAN_H
