#include "Report/Projection.h"

#include "Report/Arrows.h"
#include "Report/Sizes.h"
#include "Report/Tiles.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Condition;
using poly::Expr;

static constexpr int64_t kMaxTicks = 20, kMaxTiledTicks = 30, kMaxReach = 5;
static constexpr size_t kMaxNames = 4;

static std::string abridge(const std::vector<std::string> &names) {
  if (names.size() <= kMaxNames)
    return llvm::join(names, ", ");
  return llvm::join(llvm::ArrayRef(names).take_front(kMaxNames - 1), ", ") +
         " and " + std::to_string(names.size() - kMaxNames + 1) + " more";
}

/// The loops of the rows and the columns. The columns get the innermost loop
/// that a statement is kept out of in part, as happens when it is widened, and
/// the rows the nearest loop that this depends on. A loop over `tiles` is a row
/// only if there is no other.
static std::pair<std::optional<unsigned>, unsigned>
chooseAxes(const poly::PerfectNest &perfect,
           const std::vector<int64_t> &tiles) {
  std::vector<const Expr *> limits;
  unsigned depth = 0;
  for (const poly::Block &block : perfect.blocks)
    for (const poly::Clause &clause : block.statements.front().domain.clauses())
      for (const poly::Constraint &constraint : clause.constraints) {
        limits.push_back(&constraint.expr);
        depth = std::max(depth, constraint.expr.depth());
      }
  if (depth < perfect.numEnclosing + 2 || tiles[depth - 1] > 0)
    depth = perfect.loops.size();
  unsigned columns = depth - 1;
  if (columns == 0)
    return {std::nullopt, 0};
  llvm::erase_if(limits,
                 [&](const Expr *limit) { return limit->depth() < depth; });
  const poly::Loop &loop = perfect.loops[columns];
  for (const Expr &bound : llvm::concat<const Expr>(loop.lower, loop.upper))
    limits.push_back(&bound);
  for (bool mustBeUsed : {true, false})
    for (unsigned rows = columns; rows-- > 0;)
      if (tiles[rows] == 0 &&
          (!mustBeUsed || llvm::any_of(limits, [&](const Expr *limit) {
            return limit->usesLoop(rows);
          })))
        return {rows, columns};
  return {columns - 1, columns};
}

/// Up to `most` of those from 0 to the last of `landmarks`, nearest to these.
static std::set<int64_t> pickAround(const std::set<int64_t> &landmarks,
                                    int64_t most) {
  std::set<int64_t> picked;
  int64_t last = *landmarks.rbegin();
  for (int64_t reach = last < most ? last : kMaxReach;; --reach) {
    picked.clear();
    for (int64_t landmark : landmarks)
      for (int64_t offset = -std::min(reach, landmark);
           offset <= std::min(reach, last - landmark); ++offset)
        picked.insert(landmark + offset);
    if (reach == 0 || int64_t(picked.size()) <= most)
      return picked;
  }
}

/// Whether `a` and `b` touch, at least in a corner, with no gap between them.
static bool areNeighbours(Cell a, Cell b, const Picture &picture) {
  auto areNear = [](unsigned x, unsigned y, const Axis &axis) {
    unsigned later = std::max(x, y);
    return x == y ||
           (later == std::min(x, y) + 1 && !axis.ticks[later].followsGap);
  };
  return areNear(a.first, b.first, picture.rows) &&
         areNear(a.second, b.second, picture.columns);
}

/// Of the arrows that skip cells, keeps for each kind and direction those into
/// the cell that is nearest to the middle. Returns whether it dropped some.
static bool thinOutLongArrows(std::vector<Link> &links,
                              const Picture &picture) {
  auto isLong = [&](const Link &link) {
    return !areNeighbours(link.from, link.to, picture);
  };
  auto offCentre = [&](Cell cell) {
    return std::abs(2 * int(cell.first) - int(picture.rows.ticks.size())) +
           std::abs(2 * int(cell.second) - int(picture.columns.ticks.size()));
  };
  auto classify = [](const Link &link) {
    return std::tuple(
        link.kind, link.from.first < link.to.first,
        link.from.second<link.to.second, link.from.second> link.to.second);
  };
  std::map<decltype(classify(links.front())), Cell> sinks;
  for (const Link &link : llvm::make_filter_range(links, isLong))
    if (Cell &sink = sinks.emplace(classify(link), link.to).first->second;
        offCentre(link.to) < offCentre(sink))
      sink = link.to;
  size_t before = links.size();
  llvm::erase_if(links, [&](const Link &link) {
    return isLong(link) && link.to != sinks.at(classify(link));
  });
  return links.size() < before;
}

namespace {

class Projector {
public:
  Projector(const poly::PerfectNest &perfect, const InputTree &input,
            const std::vector<int64_t> &parameters, const poly::IslContext &isl)
      : perfect(perfect), input(input), sizes(isl, parameters),
        depth(perfect.loops.size()), isl(isl),
        tileSizes(findTileSizes(perfect.loops)) {
    std::tie(rows, columns) = chooseAxes(perfect, tileSizes);
  }

  std::optional<Picture> run(const std::vector<std::string> &labels) {
    hull = toSet(poly::iterationsOf(perfect.loops) & perfect.entry &
                     input.scop.context,
                 depth);
    if (hull.is_empty())
      return std::nullopt;
    std::vector<Region> regions = {{{Layer::Kind::Hull}, flatten(hull)}};
    addStatements(regions);
    isl::map tiles = findTiles();

    Picture picture;
    picture.rows = {rows ? labels[*rows] : "", chooseTicks(regions, tiles, 0)};
    picture.columns = {labels[columns], chooseTicks(regions, tiles, 1)};
    window = toWindow(picture.rows, 0).intersect(toWindow(picture.columns, 1));
    for (Region &region : regions) {
      region.layer.cells = listCells(region.cells.intersect(window), picture);
      region.layer.statements = abridge(region.names);
      picture.layers.push_back(std::move(region.layer));
    }
    picture.layers.push_back(findIdle(picture.layers));
    llvm::sort(picture.layers, [](const Layer &a, const Layer &b) {
      return std::tie(a.kind, a.role, a.variant) <
             std::tie(b.kind, b.role, b.variant);
    });
    addBorders(tiles, picture);
    addCaptions(picture);
    return picture;
  }

  /// Adds the dependences to the `picture` that `run` made.
  void addArrows(Picture &picture) const {
    // What an outer loop carries would point backwards, all over the picture.
    std::vector<Expr> outer;
    for (unsigned level = 0; level < rows.value_or(0); ++level)
      if (tileSizes[level] == 0)
        outer.push_back(Expr::loop(level));
    isl::map toOuter = sizes.toMap(outer, depth), toCell = getCells();
    Arrows arrows = findArrows(perfect, input, sizes, hull);
    std::map<std::pair<Cell, Cell>, Link::Kind> kinds;
    for (const auto &[kind, pairs] :
         {std::pair(Link::Kind::Flow, arrows.flow),
          std::pair(Link::Kind::Order, arrows.order)})
      pairs.intersect(toOuter.apply_range(toOuter.reverse()))
          .apply_domain(toCell)
          .apply_range(toCell)
          .intersect_domain(window)
          .intersect_range(window)
          .wrap()
          .foreach_point([&, own = kind](const isl::point &point) {
            std::pair ends(locate(point, 0, picture),
                           locate(point, 2, picture));
            if (ends.first != ends.second)
              kinds.emplace(ends, own);
          });
    std::vector<Link> links;
    links.reserve(kinds.size());
    for (const auto &[ends, kind] : kinds)
      links.push_back({kind, ends.first, ends.second});
    if (thinOutLongArrows(links, picture))
      picture.captions.emplace_back(
          "Of the arrows that skip cells, only samples are drawn.");
    llvm::append_range(picture.links, links);
    std::vector<std::string> names(outer.size());
    llvm::transform(outer, names.begin(), std::mem_fn(&Expr::str));
    if (!names.empty())
      picture.captions.push_back("Dependences carried by " + abridge(names) +
                                 " are not drawn.");
    if (arrows.isPartial)
      picture.captions.emplace_back(
          "Accesses to unknown cells have no arrows.");
  }

private:
  /// A layer, before it is cut down to the cells on show.
  struct Region {
    Layer layer;
    /// `{ [row, column] }`
    isl::set cells;
    std::vector<std::string> names = {};
  };

  /// `{ [i0, ...] }`, at the given sizes.
  isl::set toSet(const Condition &condition, unsigned numLoops) const {
    return sizes.toSet(condition, numLoops);
  }

  /// `{ [i0, ...] -> [row, column] }`
  isl::map getCells() const {
    return sizes.toMap({rows ? Expr::loop(*rows) : 0, Expr::loop(columns)},
                       depth);
  }

  /// `set` with only `count` of its dimensions, from `first` on.
  isl::set slice(isl::set set, unsigned first, unsigned count) const {
    unsigned rest = set.tuple_dim() - first - count;
    isl_set *head =
        isl_set_project_out(set.release(), isl_dim_set, first + count, rest);
    return isl.manage(isl_set_project_out(head, isl_dim_set, 0, first));
  }

  /// `{ [i0, ...] }` as `{ [row, column] }`.
  isl::set flatten(const isl::set &iterations) const {
    return iterations.apply(getCells());
  }

  /// `{ [row, column] -> [tile] }`, by the loops over tiles that a cell fixes.
  /// A widened tile may reach into the next, so idle iterations do not count.
  isl::map findTiles() const {
    std::vector<Expr> loops;
    isl::map iterations = getCells().reverse().intersect_range(busy);
    for (unsigned level = 0; level < columns; ++level)
      if (tileSizes[level] > 0 && level != rows &&
          iterations.apply_range(sizes.toMap({Expr::loop(level)}, depth))
              .is_single_valued())
        loops.push_back(Expr::loop(level));
    return loops.empty() ? isl::map()
                         : iterations.apply_range(sizes.toMap(loops, depth));
  }

  /// `{ [row, column] }`: where a new tile begins along `axis`.
  isl::set findTileStarts(const isl::map &tiles, int axis) const {
    Condition behind =
        Condition(poly::below(Expr::loop(2 + axis), Expr::loop(axis))) &
        poly::equal(Expr::loop(3 - axis), Expr::loop(1 - axis));
    isl::map earlier =
        isl.manage(
               isl_map_move_dims(isl_map_from_range(toSet(behind, 4).release()),
                                 isl_dim_in, 0, isl_dim_out, 0, 2))
            .intersect_domain(tiles.domain())
            .intersect_range(tiles.domain());
    return earlier.domain().subtract(
        earlier.intersect(tiles.apply_range(tiles.reverse())).domain());
  }

  void addBorders(const isl::map &tiles, Picture &picture) const {
    if (tiles.is_null())
      return;
    std::map<Cell, std::vector<int64_t>> tileOf;
    tiles.intersect_domain(window).wrap().foreach_point(
        [&](const isl::point &point) {
          std::vector<int64_t> &tile = tileOf[locate(point, 0, picture)];
          isl::multi_val values = point.multi_val();
          for (int k = 2; k < int(values.size()); ++k)
            tile.push_back(poly::toInteger(values.at(k)));
        });
    for (const auto &[cell, tile] : tileOf)
      for (Cell next : {Cell(cell.first + 1, cell.second),
                        Cell(cell.first, cell.second + 1)})
        if (auto other = tileOf.find(next); other != tileOf.end() &&
                                            other->second != tile &&
                                            areNeighbours(cell, next, picture))
          picture.links.push_back({Link::Kind::TileBorder, cell, next});
  }

  /// The part of `instances`, a set of iterations, in which no innermost loop
  /// inside `loop` runs. `counters` are the input's up to `loop`, and `trips`
  /// binds those of them that are not in the hull, the last `numFree`.
  isl::set keepOrphans(isl::set instances, const poly::Node &loop,
                       std::vector<Expr> counters, const Condition &trips = {},
                       unsigned numFree = 0) const {
    if (llvm::none_of(loop.children, std::mem_fn(&poly::Node::isLoop)))
      return instances.subtract(slice(toSet(trips, depth + numFree), 0, depth));
    unsigned level = counters.size();
    counters.push_back(Expr::loop(depth + numFree));
    for (const poly::Node &child : loop.children)
      if (child.isLoop())
        instances = keepOrphans(
            instances, child, counters,
            trips & poly::iterationsOf(child.loop, level).substitute(counters),
            numFree + 1);
    return instances;
  }

  /// Statements of one role and one loop share a layer, and those of the later
  /// loops share the last one.
  Region &findRegion(const InputTree::StatementInstances &instances,
                     std::vector<Region> &regions) {
    std::vector<const poly::Node *> &seen = parents[instances.role];
    unsigned variant = llvm::find(seen, instances.parent) - seen.begin();
    if (variant == seen.size() && variant + 1 < kNumVariants)
      seen.push_back(instances.parent);
    for (Region &region : regions)
      if (region.layer.kind == Layer::Kind::Statements &&
          region.layer.role == instances.role &&
          region.layer.variant == variant)
        return region;
    regions.push_back({{Layer::Kind::Statements, instances.role, variant},
                       toSet(Condition::never(), 2)});
    return regions.back();
  }

  void addStatements(std::vector<Region> &regions) {
    busy = toSet(Condition::never(), depth);
    isl::set orphans = toSet(Condition::never(), 2);
    for (const poly::Block &block : perfect.blocks) {
      isl::set runs = hull.intersect(toSet(block.required, depth));
      std::set<std::pair<Role, const poly::Node *>> drawn;
      for (const poly::BandStatement &statement : block.statements) {
        if (!statement.runsOnce()) {
          repeated.push_back(poly::nameOf(statement));
          continue;
        }
        const InputTree::StatementInstances &instances =
            input.instanceSets[statement.id];
        Region &region = findRegion(instances, regions);
        region.names.push_back(poly::nameOf(statement));
        if (!drawn.emplace(instances.role, instances.parent).second)
          continue;
        region.cells = region.cells.unite(flatten(runs));
        busy = busy.unite(runs);
        if (instances.role != Role::Body)
          orphans = orphans.unite(flatten(
              keepOrphans(runs, *instances.parent, statement.counters)));
      }
    }
    regions.push_back({{Layer::Kind::Orphans}, orphans});
  }

  /// The first of `regions` holds the others.
  std::vector<Axis::Tick> chooseTicks(const std::vector<Region> &regions,
                                      const isl::map &tiles, int axis) const {
    isl::set values = slice(regions.front().cells, axis, 1);
    int64_t origin = poly::toInteger(values.dim_min_val(0));
    int64_t stride = std::max<int64_t>(poly::toInteger(values.stride(0)), 1);
    std::set<int64_t> landmarks;
    auto addEnds = [&](const isl::set &cells) {
      if (cells.is_empty())
        return;
      for (const isl::val &end :
           {cells.dim_min_val(axis), cells.dim_max_val(axis)})
        landmarks.insert((Expr(poly::toInteger(end)) - origin).constant() /
                         stride);
    };
    for (const Region &region : regions)
      addEnds(region.cells);
    if (!tiles.is_null()) {
      // Along a skewed hull, only a corner has cells in sight on both axes.
      isl::set starts = findTileStarts(tiles, axis);
      isl::set corners = starts.intersect(findTileStarts(tiles, 1 - axis));
      addEnds(corners.is_empty() ? starts
                                 : corners.lexmin().unite(corners.lexmax()));
    }
    std::set<int64_t> picked =
        pickAround(landmarks, tiles.is_null() ? kMaxTicks : kMaxTiledTicks);
    std::vector<Axis::Tick> ticks;
    ticks.reserve(picked.size());
    for (int64_t k : picked)
      ticks.push_back({origin + k * stride, k > 0 && picked.count(k - 1) == 0});
    return ticks;
  }

  /// `{ [row, column] }`, limited along one axis to what it shows.
  isl::set toWindow(const Axis &axis, unsigned dimension) const {
    Expr value = Expr::loop(dimension);
    Condition shown =
        Condition(poly::atLeast(value, axis.ticks.front().value)) &
        poly::atMost(value, axis.ticks.back().value);
    for (auto [before, tick] :
         llvm::zip(axis.ticks, llvm::drop_begin(axis.ticks)))
      if (tick.followsGap)
        shown.add(poly::Clause::anyOf({poly::atMost(value, before.value),
                                       poly::atLeast(value, tick.value)}));
    return toSet(shown, 2);
  }

  /// The cell that `point` has in its coordinates from `first` on.
  static Cell locate(const isl::point &point, int first,
                     const Picture &picture) {
    auto find = [values = point.multi_val()](const Axis &axis, int k) {
      int64_t value = poly::toInteger(values.at(k));
      return llvm::count_if(
          axis.ticks, [&](Axis::Tick tick) { return tick.value < value; });
    };
    return {find(picture.rows, first), find(picture.columns, first + 1)};
  }

  static std::vector<Cell> listCells(const isl::set &cells,
                                     const Picture &picture) {
    std::vector<Cell> list;
    cells.foreach_point([&](const isl::point &point) {
      list.push_back(locate(point, 0, picture));
    });
    llvm::sort(list);
    return list;
  }

  /// The first of `layers` is the hull.
  static Layer findIdle(const std::vector<Layer> &layers) {
    Layer idle{Layer::Kind::Idle};
    for (auto cell : layers.front().cells)
      if (llvm::none_of(llvm::drop_begin(layers), [&](const Layer &layer) {
            return llvm::is_contained(layer.cells, cell);
          }))
        idle.cells.push_back(cell);
    return idle;
  }

  void addCaptions(Picture &picture) const {
    std::vector<std::string> hidden;
    for (unsigned level = 0; level < depth; ++level)
      if (level != rows && level != columns)
        hidden.push_back(Expr::loop(level).str());
    if (!hidden.empty())
      picture.captions.push_back("Projection onto " + Expr::loop(*rows).str() +
                                 " and " + Expr::loop(columns).str() +
                                 ": a cell stands for all values of " +
                                 abridge(hidden) + ".");
    if (!repeated.empty())
      picture.captions.push_back(
          "Repeated in the inner loops, and not marked: " + abridge(repeated) +
          ".");
  }

  const poly::PerfectNest &perfect;
  const InputTree &input;
  FixedSizes sizes;
  unsigned depth;
  const poly::IslContext &isl;
  std::vector<int64_t> tileSizes;
  /// `{ [i0, ...] }`: all iterations, and those that run a statement.
  isl::set hull, busy;
  /// `{ [row, column] }`: the cells on show.
  isl::set window;
  std::optional<unsigned> rows;
  unsigned columns;
  /// For each role, the loops whose statements have a variant of their own.
  std::map<Role, std::vector<const poly::Node *>> parents;
  std::vector<std::string> repeated;
};

} // namespace

std::optional<Picture> report::project(const poly::PerfectNest &perfect,
                                       const InputTree &input,
                                       const std::vector<int64_t> &parameters,
                                       const std::vector<std::string> &labels) {
  poly::IslContext isl(kMaxSampleOperations);
  Projector projector(perfect, input, parameters, isl);
  std::optional<Picture> picture;
  if (!isl.withinBudget([&] { picture = projector.run(labels); }))
    throw poly::QuotaSpent();
  isl.renewQuota();
  if (picture && !isl.withinBudget([&] { projector.addArrows(*picture); }))
    picture->captions.emplace_back(
        "The dependences are too intricate to be drawn.");
  return picture;
}
