#include "polyhedral/Schedule/ReadSchedule.h"

#include "polyhedral/Schedule/Instances.h"
#include "polyhedral/Schedule/ParseTree.h"
#include "polyhedral/Schedule/ScheduleTree.h"
#include "polyhedral/Schedule/TreeOfTimes.h"
#include "polyhedral/Schedule/TreeReader.h"

using namespace polyperfect;
using namespace polyperfect::poly;

/// More would only be members that the outer ones determine.
static constexpr unsigned kMaxTimeDimensions = 4 * kMaxDepth;

static void checkNames(const isl::union_set &named, const IslScop &scop) {
  isl::space space = named.space();
  for (int k = 0; k < isl_space_dim(space.get(), isl_dim_param); ++k) {
    const char *name = isl_space_get_dim_name(space.get(), isl_dim_param, k);
    if (isl_set_find_dim_by_name(scop.getContext().get(), isl_dim_param, name) <
        0)
      throw BadTree(std::string("the scop has no parameter ") + name);
  }
  for (const isl::map &statement : sortedMaps(named.identity())) {
    std::optional<unsigned> id =
        statementNamed(isl_map_get_tuple_name(statement.get(), isl_dim_in));
    if (!id || *id >= scop.getScop().bodies.size())
      throw BadTree("the scop has no statement " + nameOfDomain(statement));
    if (unsigned depth = scop.getDepth(*id);
        statement.domain_tuple_dim() != depth)
      throw BadTree("the statement " + nameOf({*id}) + " has " +
                    std::to_string(depth) + " coordinates, not those of " +
                    nameOfDomain(statement));
  }
}

/// Returns `times`, which is `{ Statement[i] -> [time] }`, for just the
/// instances of `scop`.
static isl::union_map checkTimes(isl::union_map times, const IslScop &scop) {
  const IslContext &isl = scop.getIsl();
  isl::union_set domain = scop.getDomain();
  times = times.intersect_domain(domain);
  auto reject = [&](const isl::union_set &instances, const char *fault) {
    for (const isl::map &statement : sortedMaps(instances.identity())) {
      if (statement.is_empty())
        continue;
      Sample sample = findSample(isl, statement.domain(), scop.getContext());
      throw BadTree(
          std::string(fault) + ", such as " +
          nameInstance(isl_map_get_tuple_name(statement.get(), isl_dim_in),
                       sample.coordinates) +
          atSizes(sample.parameters));
    }
  };
  reject(domain.subtract(times.domain()),
         "the schedule leaves instances unscheduled");
  for (const isl::map &time : sortedMaps(times))
    if (!time.is_single_valued())
      reject(isl.manage(isl_map_lex_lt_map(time.copy(), time.copy()))
                 .intersect(time.domain().identity())
                 .domain(),
             "the schedule runs instances more than once");
  return times;
}

/// Puts all times into one anonymous space.
static isl::union_map padTimes(const IslContext &isl,
                               const isl::union_map &times) {
  std::vector<isl::map> maps = sortedMaps(times);
  unsigned length = 0;
  for (const isl::map &map : maps)
    length = std::max(length, map.range_tuple_dim());
  if (length > kMaxTimeDimensions)
    throw Refusal("the schedule has more than " +
                  std::to_string(kMaxTimeDimensions) + " dimensions");
  isl::union_map padded =
      isl.manage(isl_union_map_empty(times.space().release()));
  for (const isl::map &map : maps) {
    unsigned own = map.range_tuple_dim();
    isl_map *longer = isl_map_add_dims(
        isl_map_reset_tuple_id(isl_map_flatten_range(map.copy()), isl_dim_out),
        isl_dim_out, length - own);
    for (unsigned k = own; k < length; ++k)
      longer = isl_map_fix_si(longer, isl_dim_out, k, 0);
    padded = padded.unite(isl.manage(longer));
  }
  return padded;
}

isl::schedule poly::readTimes(const IslContext &isl,
                              const isl::union_map &times) {
  if (times.map_list().size() > kMaxTreeStatements)
    throw Refusal("the schedule has more than " +
                  std::to_string(kMaxTreeStatements) + " statements");
  isl::union_map padded = padTimes(isl, times);
  for (const isl::map &time : sortedMaps(padded))
    if (!time.is_single_valued())
      throw BadTree("instances of " + nameOfDomain(time) +
                    " have more than one time");
  return treeOfTimes(isl, padded);
}

isl::schedule poly::readSchedule(IslContext &isl, const std::string &text,
                                 const IslScop &scop) {
  if (text.size() > kMaxTreeBytes)
    throw Refusal("the schedule is larger than " +
                  std::to_string(kMaxTreeBytes >> 20) + " MiB");
  if (!isTree(text)) {
    isl::union_map times = parseMap(isl, text);
    checkNames(times.universe().domain(), scop);
    return treeOfTimes(isl, checkTimes(padTimes(isl, times), scop));
  }
  isl::schedule tree = parseTree(isl, text);
  isl::union_map times;
  blameTree(isl, [&] {
    checkTree(tree);
    times = tree.map();
  });
  checkNames(tree.domain().universe().unite(times.universe().domain()), scop);
  checkTimes(times.intersect_domain(tree.domain()), scop);
  return isl.manage(isl_schedule_intersect_domain(tree.release(),
                                                  scop.getDomain().release()));
}
