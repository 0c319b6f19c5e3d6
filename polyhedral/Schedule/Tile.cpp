#include "polyhedral/Schedule/Tile.h"

#include <isl/schedule_node.h>

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

/// In each function, `open` is `{ Source[i] -> Sink[j] }`: the dependences that
/// the nodes above leave unordered.
class Tiler {
public:
  Tiler(const IslContext &isl, const TilingOptions &options)
      : isl(isl), options(options), wantsParallelism(options.wantsParallelism) {
    // Point loops keep the member's own values, between a `max` and a `min`.
    isl_options_set_tile_scale_tile_loops(isl.get().get(), 0);
    isl_options_set_tile_shift_point_loops(isl.get().get(), 0);
  }

  unsigned numTiled = 0;
  bool hasWavefront = false;

  /// Returns the node at the same place of the new tree.
  isl::schedule_node visit(isl::schedule_node node, isl::union_map open) {
    if (node.isa<isl::schedule_node_band>())
      return visitBand(mergeBands(node), open);
    if (node.isa<isl::schedule_node_filter>()) {
      isl::union_set filter = node.as<isl::schedule_node_filter>().filter();
      open = open.intersect_domain(filter).intersect_range(filter);
    }
    std::vector<int> untiled;
    for (int k = 0; k < int(node.n_children()); ++k) {
      unsigned before = numTiled;
      node = visit(node.child(k), open).parent();
      if (numTiled == before)
        untiled.push_back(k);
    }
    // Siblings will share their inner loops, and a whole row beside a tile
    // would leave most of those iterations idle.
    if (options.matchesSiblings && untiled.size() < node.n_children() &&
        isl_schedule_node_get_schedule_depth(node.get()) > 0)
      for (int k : untiled) {
        bool did = std::exchange(stripMines, true);
        node = visit(node.child(k), open).parent();
        stripMines = did;
      }
    return node;
  }

private:
  using Band = isl::schedule_node_band;

  isl::schedule_node remove(isl::schedule_node node) const {
    return isl.manage(isl_schedule_node_delete(node.release()));
  }

  Band mergeBands(isl::schedule_node node) const {
    // isl cannot remove a band above a context node.
    while (node.child(0).isa<Band>() &&
           !isl.check(isl_schedule_node_is_subtree_anchored(node.get()))) {
      isl::multi_union_pw_aff both =
          node.as<Band>().partial_schedule().flat_range_product(
              node.child(0).as<Band>().partial_schedule());
      node = remove(remove(node)).insert_partial_schedule(both);
    }
    return node.as<Band>();
  }

  bool runsForwards(const isl::union_map &open,
                    const isl::multi_union_pw_aff &member) const {
    return isl
        .manage(isl_union_map_lex_gt_at_multi_union_pw_aff(open.copy(),
                                                           member.copy()))
        .is_empty();
  }

  /// The step of member `k` of `band`, within one iteration of the loops
  /// around.
  isl::val findStride(const Band &band, int k) const {
    isl::multi_union_pw_aff members = band.partial_schedule(),
                            loops = band.prefix_schedule_multi_union_pw_aff();
    for (int outer = 0; outer <= k; ++outer)
      loops = loops.flat_range_product(members.at(outer));
    isl::union_set values = isl.manage(isl_schedule_node_get_domain(band.get()))
                                .apply(isl::union_map::from(loops));
    return values.is_empty() ? isl::val::one(isl.get())
                             : values.as_set().stride(int(loops.size()) - 1);
  }

  isl::schedule_node visitBand(Band band, const isl::union_map &open) {
    isl::multi_union_pw_aff members = band.partial_schedule();
    int count = int(members.size()), numPermutable = std::min(count, 1);
    while (numPermutable < count &&
           runsForwards(open, members.at(numPermutable)))
      ++numPermutable;
    if (numPermutable < count)
      band = band.split(numPermutable);
    isl::union_map inside = open.eq_at(band.partial_schedule());
    if (numPermutable < (stripMines && isInnermost(band) ? 1 : 2) ||
        isl.check(isl_schedule_node_is_subtree_anchored(band.get())))
      return visitInside(band, inside,
                         wantsParallelism && !hasIndependentMember(band, open));
    const std::vector<int64_t> &sizes = options.sizes;

    isl::multi_val extents =
        isl::multi_val::zero(band.partial_schedule().space());
    for (int k = 0; k < numPermutable; ++k) {
      // Otherwise some tiles would be shorter than others, or empty.
      isl::val stride = findStride(band, k);
      isl::val size(isl.get(),
                    long(sizes[std::min<size_t>(k, sizes.size() - 1)]));
      extents = extents.set_at(k, size.div(stride).ceil().mul(stride));
    }
    ++numTiled;
    Band tiles = band.set_permutable(1).tile(extents);
    // All members run forwards, so tiles with the same sum of the first two
    // depend on each other only if they agree in both.
    if (wantsParallelism && numPermutable > 1 &&
        !hasIndependentMember(tiles, open)) {
      members = tiles.partial_schedule();
      tiles =
          replace(tiles, members.set_at(0, members.at(0).add(members.at(1))));
      hasWavefront = true;
    }
    if (numPermutable == 1)
      return tiles;
    return visitInside(orderPoints(tiles.child(0).as<Band>()), inside, false)
        .parent();
  }

  isl::schedule_node visitInside(const Band &band, const isl::union_map &open,
                                 bool stillWants) {
    bool wanted = std::exchange(wantsParallelism, stillWants);
    isl::schedule_node visited = visit(band.child(0), open).parent();
    wantsParallelism = wanted;
    return visited;
  }

  /// The band must run all of `open` forwards.
  static bool hasIndependentMember(const Band &band, isl::union_map open) {
    isl::multi_union_pw_aff members = band.partial_schedule();
    for (int k = 0; k < int(members.size()); ++k) {
      isl::union_map left = open.eq_at(isl::multi_union_pw_aff(members.at(k)));
      if (open.is_subset(left))
        return true;
      open = left;
    }
    return false;
  }

  Band replace(const Band &band, const isl::multi_union_pw_aff &members) const {
    return remove(band)
        .insert_partial_schedule(members)
        .as<Band>()
        .set_permutable(1);
  }

  static bool isInnermost(const Band &band) {
    return band.child(0).every_descendant(
        [](const isl::schedule_node &node) { return !node.isa<Band>(); });
  }

  /// Point loops are permutable, so any order of them is legal.
  Band orderPoints(const Band &points) const {
    if (!options.chooseInnermost || !isInnermost(points))
      return points;
    isl::multi_union_pw_aff members = points.partial_schedule();
    for (int k = options.chooseInnermost(points); k + 1 < int(members.size());
         ++k)
      members =
          members.set_at(k, members.at(k + 1)).set_at(k + 1, members.at(k));
    return replace(points, members);
  }

  const IslContext &isl;
  const TilingOptions &options;
  /// Whether no loop around the current node is independent, and one should be.
  bool wantsParallelism;
  /// Whether an innermost band of one member is tiled too.
  bool stripMines = false;
};

} // namespace

std::optional<Tiling> poly::tileBands(IslScop &scop,
                                      const isl::schedule &schedule,
                                      const TilingOptions &options) {
  Tiler tiler(scop.getIsl(), options);
  isl::schedule tiled =
      tiler.visit(schedule.root(), scop.getDependenceMap()).schedule();
  return tiler.numTiled > 0 ? std::optional(Tiling{tiled, tiler.hasWavefront})
                            : std::nullopt;
}
