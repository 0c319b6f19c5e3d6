#include "polyhedral/Standalone/KeepAnnotations.h"

#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Schedule/ScheduleTree.h"

using namespace polyperfect;
using namespace polyperfect::poly;
using BandNode = isl::schedule_node_band;

/// The nodes that all instances pass, from the root down.
static std::vector<isl::schedule_node> trunkOf(const isl::schedule &tree) {
  std::vector<isl::schedule_node> trunk{tree.root()};
  while (trunk.back().n_children() == 1)
    trunk.push_back(trunk.back().child(0));
  return trunk;
}

namespace {

/// The two flags of a band speak of different pairs of instances, so neither
/// follows from the other. Given no coincidence constraints, isl's scheduler
/// calls every member coincident.
enum class Flag : uint8_t {
  /// No dependence runs backwards in any member.
  Permutable,
  /// The instances of each coincidence constraint agree in the member.
  Coincident,
};

} // namespace

/// `{ [t] -> [u] }`: the times, in the members of `bands`, that those pairs may
/// have of which `flag` speaks. A band says nothing of the pairs that differ in
/// the bands above it.
static isl::map findPossiblePairs(const IslContext &isl,
                                  const std::vector<BandNode> &bands,
                                  const isl::space &times, Flag flag) {
  isl::map possible = isl.manage(isl_map_lex_le(times.copy()));
  isl::map open = isl::map::universe(possible.space());
  int first = 0;
  for (const BandNode &band : bands) {
    isl::map claimed = open, tied = open;
    for (int k = 0; k < int(band.n_member()); ++k, ++first) {
      auto relate = [&](isl::map &pairs, auto *relation) {
        pairs = isl.manage(
            relation(pairs.release(), isl_dim_in, first, isl_dim_out, first));
      };
      relate(tied, isl_map_equate);
      if (flag == Flag::Coincident && band.member_get_coincident(k))
        relate(claimed, isl_map_equate);
      if (flag == Flag::Permutable && band.permutable())
        relate(claimed, isl_map_order_le);
    }
    possible = coalesced(possible.subtract(open.subtract(claimed)));
    open = tied;
  }
  return possible;
}

static BandNode keepProperties(const IslContext &isl,
                               const std::vector<BandNode> &bands,
                               BandNode band) {
  isl::union_map before = bands.back().child(0).prefix_schedule_union_map();
  isl::union_map after = band.child(0).prefix_schedule_union_map();
  // { [time in the input's bands] -> [time in the perfect band] }
  isl::union_map all = coalesced(before.reverse().apply_range(after));
  if (all.is_empty())
    return band;
  isl::map moved = all.as_map();
  isl.chargeSolving(countConstraints(moved.wrap()));
  // { [time in the perfect band] -> [a later one] }
  auto findPairs = [&](Flag flag) {
    return findPossiblePairs(isl, bands, moved.space().domain(), flag)
        .apply_domain(moved)
        .apply_range(moved)
        .intersect(isl.manage(isl_map_lex_lt(moved.space().range().release())));
  };
  auto hasNo = [&](const isl::map &pairs, auto *relation, int k) {
    return isl.manage(relation(pairs.copy(), isl_dim_in, k, isl_dim_out, k))
        .is_empty();
  };
  int numMembers = int(band.n_member());
  isl::map together = findPairs(Flag::Coincident);
  for (int k = 0; k < numMembers; ++k)
    band =
        band.member_set_coincident(k, hasNo(together, isl_map_order_gt, k) &&
                                          hasNo(together, isl_map_order_lt, k));
  if (!bands.front().permutable())
    return band;
  isl::map dependences = findPairs(Flag::Permutable);
  for (int k = 0; k < numMembers; ++k)
    if (!hasNo(dependences, isl_map_order_gt, k))
      return band;
  return band.set_permutable(1);
}

static bool hasProperty(const BandNode &band) {
  for (int k = 0; k < int(band.n_member()); ++k)
    if (band.member_get_coincident(k))
      return true;
  return band.permutable();
}

isl::schedule
poly::keepAnnotations(IslContext &isl, const isl::schedule &input,
                      const isl::schedule &perfect,
                      const std::vector<const TreeLeaf *> &filters) {
  if (filters.empty())
    return perfect;
  std::vector<BandNode> bands;
  size_t numOuterMarks = 0;
  for (const isl::schedule_node &node : trunkOf(input))
    if (node.isa<BandNode>() && node.as<BandNode>().n_member() > 0)
      bands.push_back(node.as<BandNode>());
    else
      numOuterMarks += bands.empty() && node.isa<isl::schedule_node_mark>();

  isl::schedule_node node = perfect.root();
  while (!node.isa<BandNode>())
    node = node.child(0);
  if (std::any_of(bands.begin(), bands.end(), hasProperty)) {
    isl.renewQuota();
    isl.withinBudget(
        [&] { node = keepProperties(isl, bands, node.as<BandNode>()); });
  }
  isl.renewQuota();
  for (size_t k = 0; k < filters.size(); ++k)
    if (const std::vector<std::string> &marks = filters[k]->marks;
        marks.size() > numOuterMarks)
      node = insertMarks(isl, node.child(0).child(int(k)).child(0),
                         {marks.begin() + long(numOuterMarks), marks.end()})
                 .ancestor(3);
  const std::vector<std::string> &marks = filters.front()->marks;
  return insertMarks(isl, node,
                     {marks.begin(), marks.begin() + long(numOuterMarks)})
      .schedule();
}
