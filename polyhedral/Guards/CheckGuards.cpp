#include "polyhedral/Guards/CheckGuards.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

/// That a derived parameter equals one of its operands is a disjunction, and
/// disjunctions multiply. So this splits `region` only on one of `cases` that a
/// point of it violates, and has `isEmpty` confirm each part that seems to have
/// no point. A part is given by what was added to the region.
static bool
isEmptyByCases(const Condition &region, const Condition &added,
               const Condition &cases, Prover &prover,
               const std::function<bool(const Condition &)> &isEmpty) {
  if (cases.isAlways())
    return isEmpty(added);
  Witness point = prover.findPoint(region & added);
  if (point.feasibility == Feasibility::Empty)
    return isEmpty(added);
  point.parameters.resize(prover.getParameters().size());
  auto isViolated = [&](const Clause &clause) {
    try {
      return point.feasibility == Feasibility::Feasible &&
             !clause.holdsAt({}, point.parameters);
    } catch (const Overflow &) {
      return true;
    }
  };
  auto violated =
      std::find_if(cases.clauses().begin(), cases.clauses().end(), isViolated);
  if (violated == cases.clauses().end())
    return isEmpty(added & cases);
  std::vector<Constraint> all =
      violated->isNegated ? alternatives(*violated) : violated->constraints;
  Condition others = cases.without(violated - cases.clauses().begin());
  return std::all_of(all.begin(), all.end(), [&](const Constraint &one) {
    return isEmptyByCases(region, added & one, others, prover, isEmpty);
  });
}

void poly::checkGuards(const IslContext &isl, const isl::schedule &tree,
                       const PerfectNest &perfect, Prover &prover) {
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
    // `restrict` gives the iterations in which `given` and its argument hold.
    auto isWithin = [&](const Condition &given, const Condition &whole,
                        auto restrict) {
      return std::all_of(
          whole.clauses().begin(), whole.clauses().end(),
          [&](const Clause &clause) {
            if (given.contains(clause))
              return true;
            // Those of the tests themselves are the likeliest to matter.
            const Parameters &parameters = prover.getParameters();
            Condition cases =
                parameters.casesFor(given & clause) & parameters.casesFor(hull);
            return isEmptyByCases(hull & given, !clause, cases, prover,
                                  [&](const Condition &added) {
                                    return restrict(added).is_empty();
                                  });
          });
    };
    auto inDomain = [&](const Condition &added) {
      return restrictTo(isl, domain, added);
    };
    auto inPath = [&](const Condition &added) {
      return toSet(isl, domain.space(), hull & paths[k] & added);
    };
    if (!isWithin(block.required, paths[k], inDomain) ||
        !isWithin(paths[k], block.allowed, inPath))
      throw InternalError("isl rejects the guard of " +
                          nameOf(block.statements.front()));
  }
}
