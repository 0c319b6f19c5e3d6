#include "polyhedral/Schedule/OrderCheck.h"

#include <vector>

using namespace polyperfect;
using namespace polyperfect::poly;

/// `{ Statement[i] -> [time] }`
static isl::union_map timesOf(IslContext &isl, const isl::schedule &tree,
                              const isl::set &context) {
  isl.renewQuota();
  return tree.map().intersect_domain(tree.domain()).intersect_params(context);
}

bool poly::hasSameOrder(IslContext &isl, const isl::schedule &before,
                      const isl::schedule &after, const isl::set &context) {
  isl::union_map oldTimes = timesOf(isl, before, context);
  isl::union_map newTimes = timesOf(isl, after, context);
  isl.renewQuota();
  if (!oldTimes.domain().is_equal(newTimes.domain()))
    return false;

  // { [old time] -> [new time] } must be increasing. Neighbouring statements
  // with the same loops coalesce into one of its pieces.
  std::vector<isl::map> pieces;
  oldTimes.reverse().apply_range(newTimes).foreach_map([&](const isl::map &all) {
    isl.renewQuota();
    all.coalesce().foreach_basic_map(
        [&](const isl::basic_map &piece) { pieces.emplace_back(piece); });
  });
  for (const isl::map &first : pieces)
    for (const isl::map &second : pieces) {
      isl.renewQuota();
      // Both are { [first's old -> new] -> [second's old -> new] }.
      isl::map ordered = isl.manage(isl_map_lex_lt_map(
          isl_map_domain_map(first.copy()), isl_map_domain_map(second.copy())));
      if (!ordered.is_empty() &&
          !ordered.is_disjoint(isl.manage(isl_map_lex_ge_map(
              isl_map_range_map(first.copy()), isl_map_range_map(second.copy())))))
        return false;
    }
  return true;
}
