#include "Report/Arrows.h"

#include "polyhedral/Schedule/ScheduleTree.h"

#include "llvm/ADT/STLExtras.h"

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Expr;

namespace {

class ArrowFinder {
public:
  ArrowFinder(const InputTree &input, const FixedSizes &sizes)
      : input(input), scop(input.scop), sizes(sizes),
        none(isl::union_map::empty(sizes.isl.get())), times(none), places(none),
        memory{none, none}, registers{none, none}, ranks(scop.storages.size()),
        isPlacedOnce(scop.bodies.size()) {
    for (const poly::StatementBody &body : scop.bodies)
      for (const poly::Access &access : body.accesses)
        if (access.storage)
          ranks[*access.storage] =
              std::max(ranks[*access.storage], access.subscripts.size());
    for (const InputTree::StatementInstances &instances : input.instanceSets)
      numTimes = std::max(numTimes, 2 * instances.depth);
  }

  Arrows run(const poly::PerfectNest &perfect, const isl::set &hull) {
    for (const poly::Block &block : perfect.blocks)
      for (const poly::BandStatement &statement : block.statements)
        addPlace(statement, hull.intersect(sizes.toSet(block.required,
                                                       perfect.loops.size())));
    addLoop(input.root, poly::loopCounters(scop.enclosing.size()),
            scop.enclosing.size());
    auto follow = [&](const isl::union_map &sinks, const isl::union_map &writes,
                      const isl::union_map &reads) {
      return isl::union_access_info(
                 sinks.intersect_domain(places.domain().universe()))
          .set_must_source(writes)
          .set_may_source(reads)
          .set_schedule_map(times)
          .compute_flow()
          .may_dependence()
          .apply_domain(places)
          .apply_range(places)
          .extract_map(hull.space().map_from_set());
    };
    // A register is a new value each time, so it has only flow.
    return {follow(memory.reads.unite(registers.reads),
                   memory.writes.unite(registers.writes), none),
            follow(memory.writes, memory.writes, memory.reads), isPartial};
  }

private:
  /// `{ Statement[i] -> Array[cell] }`
  struct Accesses {
    isl::union_map reads, writes;
  };

  /// A statement that is repeated counts where it runs first.
  void addPlace(const poly::BandStatement &statement, const isl::set &runs) {
    isl::map place = sizes.toMap(statement.counters, runs.tuple_dim())
                         .intersect_domain(runs)
                         .set_range_tuple(poly::nameOf(statement))
                         .reverse();
    places = places.unite(statement.runsOnce() ? place : place.lexmin());
    isPlacedOnce[statement.id] = statement.runsOnce();
  }

  /// `time` is that of `loop` itself, which is number `level`.
  void addLoop(const poly::Node &loop, std::vector<Expr> time, unsigned level) {
    time.insert(time.end(), {Expr::loop(level), 0});
    for (const poly::Node &child : loop.children) {
      time.back() = time.back() + 1;
      if (child.isLoop())
        addLoop(child, time, level + 1);
      else
        addStatement(child.statement.id, time);
    }
  }

  void addStatement(unsigned id, std::vector<Expr> time) {
    const InputTree::StatementInstances &instances = input.instanceSets[id];
    auto relate = [&](const std::vector<Expr> &results,
                      const poly::Condition &where) {
      return sizes.toMap(results, instances.depth)
          .intersect_domain(sizes.toSet(where, instances.depth))
          .set_domain_tuple(poly::nameOf({id}));
    };
    time.resize(numTimes);
    times = times.unite(relate(time, {}));
    for (const poly::Access &access : scop.bodies[id].accesses) {
      std::optional<std::vector<Expr>> cell = findCell(access);
      if (!cell)
        continue;
      isl::map touches =
          relate(*cell, instances.domain & access.condition)
              .set_range_tuple("M" + std::to_string(*access.storage));
      bool isRegister = scop.storages[*access.storage].isRegister;
      // What is computed again in each iteration passes no value on.
      if (isRegister && !isPlacedOnce[id])
        continue;
      Accesses &all = isRegister ? registers : memory;
      if (access.reads)
        all.reads = all.reads.unite(touches);
      if (access.writes)
        all.writes = all.writes.unite(touches);
    }
  }

  /// A scalar has a cell for each iteration of its scope.
  std::optional<std::vector<Expr>> findCell(const poly::Access &access) {
    if (access.storage &&
        scop.storages[*access.storage].origin == poly::Origin::Progress)
      return std::nullopt;
    if (!access.storage || access.subscripts.size() != ranks[*access.storage] ||
        llvm::is_contained(access.subscripts, std::nullopt)) {
      isPartial = true;
      return std::nullopt;
    }
    std::vector<Expr> cell = poly::loopCounters(scop.scopeOf(*access.storage));
    for (const std::optional<Expr> &subscript : access.subscripts)
      cell.push_back(*subscript);
    return cell;
  }

  const InputTree &input;
  const poly::Scop &scop;
  const FixedSizes &sizes;
  isl::union_map none;
  /// `{ Statement[i] -> [time] }` in the input, and `{ Statement[i] ->
  /// [iteration] }` in the perfect nest.
  isl::union_map times, places;
  Accesses memory, registers;
  std::vector<size_t> ranks;
  std::vector<bool> isPlacedOnce;
  unsigned numTimes = 0;
  bool isPartial = false;
};

} // namespace

Arrows report::findArrows(const poly::PerfectNest &perfect,
                          const InputTree &input, const FixedSizes &sizes,
                          const isl::set &hull) {
  return ArrowFinder(input, sizes).run(perfect, hull);
}
