#include "polyhedral/Guards/CheckGuards.h"

#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::checkGuards(const IslContext &isl, const isl::schedule &tree,
                       const PerfectNest &perfect, const Prover &prover) {
  std::vector<Condition> paths = findPaths(perfect.body, perfect.blocks.size());
  Condition hull = findHull(perfect, prover);
  std::vector<isl::set> domains = readDomains(isl, tree, perfect);
  for (size_t k = 0; k < domains.size(); ++k) {
    const Block &block = perfect.blocks[k];
    // All are { [i] }.
    const isl::set &domain = domains[k];
    if (paths[k].containsAll(block.required) &&
        block.required.containsAll(paths[k]))
      continue;
    isl::set runs = toSet(isl, domain.space(), hull & paths[k]);
    // Comparing unions would normalize each of their pieces.
    if (runs.n_basic_set() == 1 && domain.n_basic_set() == 1 &&
        isl.check(isl_set_plain_is_equal(runs.get(), domain.get())))
      continue;
    // Clause by clause, since a conjunction of disjunctions multiplies out.
    // `part` was built from the clauses of `given`.
    auto isWithin = [&](const isl::set &part, const Condition &given,
                        const Condition &whole) {
      return std::all_of(
          whole.clauses().begin(), whole.clauses().end(),
          [&](const Clause &clause) {
            if (given.contains(clause))
              return true;
            isl::set outside = restrictTo(isl, part, !clause);
            // That a derived parameter equals one of its operands is a
            // disjunction, so it is added only where it is needed.
            return outside.is_empty() ||
                   restrictTo(isl, outside, perfect.guardLog.hull).is_empty();
          });
    };
    if (!isWithin(domain, block.required, paths[k]) ||
        !isWithin(runs, paths[k], block.allowed))
      throw InternalError("isl rejects the guard of " +
                          nameOf(block.statements.front()));
  }
}
