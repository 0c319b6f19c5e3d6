#include "Report/Projection.h"

#include "Report/Sizes.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Condition;
using poly::Expr;

static constexpr int64_t kMaxTicks = 20, kMaxReach = 5;
static constexpr size_t kMaxNames = 4;

static std::string abridge(const std::vector<std::string> &names) {
  if (names.size() <= kMaxNames)
    return llvm::join(names, ", ");
  return llvm::join(llvm::ArrayRef(names).take_front(kMaxNames - 1), ", ") +
         " and " + std::to_string(names.size() - kMaxNames + 1) + " more";
}

/// The loops of the rows and the columns. The columns get the innermost loop
/// that a statement is kept out of in part, as happens when it is widened, and
/// the rows the nearest loop that this depends on.
static std::pair<std::optional<unsigned>, unsigned>
chooseAxes(const poly::PerfectNest &perfect) {
  std::vector<const Expr *> limits;
  unsigned depth = 0;
  for (const poly::Block &block : perfect.blocks)
    for (const poly::Clause &clause : block.statements.front().domain.clauses())
      for (const poly::Constraint &constraint : clause.constraints) {
        limits.push_back(&constraint.expr);
        depth = std::max(depth, constraint.expr.depth());
      }
  if (depth < perfect.numEnclosing + 2)
    depth = perfect.loops.size();
  unsigned columns = depth - 1;
  if (columns == 0)
    return {std::nullopt, 0};
  llvm::erase_if(limits,
                 [&](const Expr *limit) { return limit->depth() < depth; });
  const poly::Loop &loop = perfect.loops[columns];
  for (const Expr &bound : llvm::concat<const Expr>(loop.lower, loop.upper))
    limits.push_back(&bound);
  for (unsigned rows = columns; rows-- > 0;)
    if (llvm::any_of(limits,
                     [&](const Expr *limit) { return limit->usesLoop(rows); }))
      return {rows, columns};
  return {columns - 1, columns};
}

/// Those of 0 to `last` that are nearest to `landmarks`.
static std::set<int64_t> pickAround(const std::set<int64_t> &landmarks,
                                    int64_t last) {
  std::set<int64_t> picked;
  for (int64_t reach = last < kMaxTicks ? last : kMaxReach;; --reach) {
    picked.clear();
    for (int64_t landmark : landmarks)
      for (int64_t offset = -std::min(reach, landmark);
           offset <= std::min(reach, last - landmark); ++offset)
        picked.insert(landmark + offset);
    if (reach == 0 || int64_t(picked.size()) <= kMaxTicks)
      return picked;
  }
}

namespace {

class Projector {
public:
  Projector(const poly::PerfectNest &perfect, const InputTree &input,
            const std::vector<int64_t> &parameters, const poly::IslContext &isl)
      : perfect(perfect), input(input), parameters(parameters),
        depth(perfect.loops.size()), isl(isl) {
    std::tie(rows, columns) = chooseAxes(perfect);
  }

  std::optional<Picture> run(const std::vector<std::string> &labels) {
    isl::set hull = toSet(poly::iterationsOf(perfect.loops) & perfect.entry &
                              input.scop.context,
                          depth);
    if (hull.is_empty())
      return std::nullopt;
    std::vector<Region> regions = {{{Layer::Kind::Hull}, flatten(hull)}};
    addStatements(hull, regions);

    Picture picture;
    picture.rows = {rows ? labels[*rows] : "", chooseTicks(regions, 0)};
    picture.columns = {labels[columns], chooseTicks(regions, 1)};
    isl::set window =
        toWindow(picture.rows, 0).intersect(toWindow(picture.columns, 1));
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
    addCaptions(picture);
    return picture;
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
    auto fix = [&](const Expr &expr) {
      return expr.rewrite([&](Expr::Kind kind, unsigned k) {
        return kind == Expr::Kind::Loop ? Expr::loop(k) : parameters[k];
      });
    };
    return poly::toSet(isl, poly::makeSpace(isl, 0, numLoops),
                       condition.rewrite(fix));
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
    if (!rows) {
      isl::set row = toSet(poly::equal(Expr::loop(0), 0), 1);
      return isl.manage(isl_set_flat_product(row.release(), iterations.copy()));
    }
    isl::set span = slice(iterations, *rows, columns - *rows + 1);
    return isl.manage(isl_set_project_out(span.release(), isl_dim_set, 1,
                                          columns - *rows - 1));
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

  void addStatements(const isl::set &hull, std::vector<Region> &regions) {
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
        if (instances.role != Role::Body)
          orphans = orphans.unite(flatten(
              keepOrphans(runs, *instances.parent, statement.counters)));
      }
    }
    regions.push_back({{Layer::Kind::Orphans}, orphans});
  }

  /// The first of `regions` holds the others.
  std::vector<Axis::Tick> chooseTicks(const std::vector<Region> &regions,
                                      int axis) const {
    isl::set values = slice(regions.front().cells, axis, 1);
    int64_t origin = poly::toInteger(values.dim_min_val(0));
    int64_t stride = std::max<int64_t>(poly::toInteger(values.stride(0)), 1);
    std::set<int64_t> landmarks;
    for (const Region &region : regions)
      if (!region.cells.is_empty())
        for (const isl::val &end :
             {region.cells.dim_min_val(axis), region.cells.dim_max_val(axis)})
          landmarks.insert((Expr(poly::toInteger(end)) - origin).constant() /
                           stride);
    std::set<int64_t> picked = pickAround(landmarks, *landmarks.rbegin());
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

  static std::vector<std::pair<unsigned, unsigned>>
  listCells(const isl::set &cells, const Picture &picture) {
    std::vector<std::pair<unsigned, unsigned>> list;
    cells.foreach_point([&](const isl::point &point) {
      auto locate = [values = point.multi_val()](const Axis &axis, int k) {
        int64_t value = poly::toInteger(values.at(k));
        return llvm::count_if(
            axis.ticks, [&](Axis::Tick tick) { return tick.value < value; });
      };
      list.emplace_back(locate(picture.rows, 0), locate(picture.columns, 1));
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
  const std::vector<int64_t> &parameters;
  unsigned depth;
  const poly::IslContext &isl;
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
  std::optional<Picture> picture;
  if (!isl.withinBudget([&] {
        picture = Projector(perfect, input, parameters, isl).run(labels);
      }))
    throw poly::QuotaSpent();
  return picture;
}
