#include "polyhedral/Schedule/TreeOfTimes.h"

#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Schedule/TreeReader.h"

#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

/// The tree of `times` from dimension `position` on. A dimension that is a
/// constant for each statement is a sequence, and any other a band.
static isl::schedule toTree(const IslContext &isl,
                            const std::vector<isl::map> &times,
                            unsigned position) {
  if (position == times.front().range_tuple_dim()) {
    isl::union_set domain = times.front().domain();
    for (const isl::map &time : times)
      domain = domain.unite(time.domain());
    return isl::schedule::from_domain(domain);
  }
  auto isEarlier = [](const isl::val &a, const isl::val &b) { return a.lt(b); };
  std::map<isl::val, std::vector<isl::map>, decltype(isEarlier)> groups(
      isEarlier);
  isl::union_map member = isl::union_map::empty(isl.get());
  bool isSequence = true;
  for (const isl::map &time : times) {
    isl::val constant = isl.manage(
        isl_map_plain_get_val_if_fixed(time.get(), isl_dim_out, position));
    isSequence &= !constant.is_nan();
    if (isSequence)
      groups[constant].push_back(time);
    isl_map *one = isl_map_project_out(time.copy(), isl_dim_out, position + 1,
                                       time.range_tuple_dim() - position - 1);
    member = member.unite(
        isl.manage(isl_map_project_out(one, isl_dim_out, 0, position)));
  }
  if (!isSequence) {
    isl::schedule inside = toTree(isl, times, position + 1);
    isl::multi_union_pw_aff band = member.as_multi_union_pw_aff();
    return isl.manage(
        isl_schedule_insert_partial_schedule(inside.release(), band.release()));
  }
  std::vector<isl::schedule> parts;
  parts.reserve(groups.size());
  for (const auto &[constant, group] : groups)
    parts.push_back(toTree(isl, group, position + 1));
  return inSequence(isl, parts);
}

isl::schedule poly::treeOfTimes(const IslContext &isl,
                                const isl::union_map &times) {
  std::vector<isl::map> maps;
  for (const isl::map &map : sortedMaps(times))
    if (!map.is_empty())
      maps.push_back(map.detect_equalities());
  return maps.empty() ? isl::schedule::from_domain(times.domain())
                      : toTree(isl, maps, 0);
}
