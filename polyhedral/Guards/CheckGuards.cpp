#include "polyhedral/Guards/CheckGuards.h"

#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::checkGuards(const IslContext &isl, const isl::schedule &tree,
                       const PerfectNest &perfect, const Prover &prover) {
  std::vector<Condition> paths(perfect.blocks.size(), Condition::never());
  forEachBlock(perfect.body, {},
               [&](unsigned k, const Condition &path) { paths[k] = path; });
  Condition hull = findHull(perfect, prover);
  std::vector<isl::set> domains = readDomains(isl, tree, perfect);
  for (size_t k = 0; k < domains.size(); ++k) {
    const Block &block = perfect.blocks[k];
    // All are { [i] }.
    const isl::set &domain = domains[k];
    isl::set runs = toSet(isl, domain.space(), hull & paths[k]);
    if (isl.check(isl_set_plain_is_equal(runs.get(), domain.get())))
      continue;
    isl::set allowed = block.allowed == block.required
                           ? domain
                           : toSet(isl, domain.space(), block.allowed);
    // That a derived parameter equals one of its operands is a disjunction, so
    // it is added only where it is needed.
    auto isWithin = [&](const isl::set &part, const isl::set &whole) {
      return part.is_subset(whole) ||
             restrictTo(isl, part.subtract(whole), perfect.guardLog.hull)
                 .is_empty();
    };
    if (!isWithin(domain, toSet(isl, domain.space(), paths[k])) ||
        !isWithin(runs, allowed))
      throw InternalError("isl rejects the guard of " +
                          nameOf(block.statements.front()));
  }
}
