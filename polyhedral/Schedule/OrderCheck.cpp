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

/// The points of `set` whose coordinate `k` has this sign.
static isl::set withSign(const IslContext &isl, const isl::set &set, int k,
                         int sign) {
  auto *bound = sign < 0   ? isl_set_upper_bound_si
                : sign > 0 ? isl_set_lower_bound_si
                           : isl_set_fix_si;
  return isl.manage(bound(set.copy(), isl_dim_set, k, sign));
}

/// Whether all points of `set` are lexicographically positive, going by the
/// coordinates from `first` on.
static bool isPositive(const IslContext &isl, isl::set set, int first) {
  for (int k = first; !set.is_empty(); ++k) {
    if (k == int(set.tuple_dim()) || !withSign(isl, set, k, -1).is_empty())
      return false;
    set = withSign(isl, set, k, 0);
  }
  return true;
}

/// Whether each instance of `first` that ran before one of `second` still does.
/// Both are `{ [old time] -> [new time] }`. Going one coordinate at a time ends
/// early, and never builds the many pieces of a lexicographic order.
static bool keepsOrder(const IslContext &isl, const isl::map &first,
                       const isl::map &second) {
  isl::set from = first.wrap().flatten(), to = second.wrap().flatten();
  // { [old distance, new distance] }
  isl::set tied = isl.manage(isl_map_deltas(
      isl_map_from_domain_and_range(from.release(), to.release())));
  int numOld = int(first.domain_tuple_dim()), firstOpen = numOld;
  for (int k = 0; k < numOld && !tied.is_empty(); ++k) {
    // New distances that are always 0 need no second look.
    while (firstOpen < int(tied.tuple_dim()) &&
           withSign(isl, tied, firstOpen, -1).is_empty() &&
           withSign(isl, tied, firstOpen, 1).is_empty())
      ++firstOpen;
    if (!isPositive(isl, withSign(isl, tied, k, 1), firstOpen))
      return false;
    tied = withSign(isl, tied, k, 0);
  }
  return true;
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
  oldTimes.reverse().apply_range(newTimes).foreach_map(
      [&](const isl::map &all) {
        isl.renewQuota();
        all.coalesce().foreach_basic_map(
            [&](const isl::basic_map &piece) { pieces.emplace_back(piece); });
      });
  for (const isl::map &first : pieces)
    for (const isl::map &second : pieces) {
      isl.renewQuota();
      if (!keepsOrder(isl, first, second))
        return false;
    }
  return true;
}
