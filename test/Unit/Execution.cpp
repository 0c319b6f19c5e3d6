#include "Execution.h"
#include "Nests.h"

#include <algorithm>
#include <map>
#include <set>

namespace polyperfect::poly::test {

/// Appends each value of the counter of `loop` to `counters` in turn.
static void iterate(const Loop &loop, Point &counters, const Point &parameters,
                    const std::function<void()> &body) {
  int64_t first = INT64_MIN, end = INT64_MAX;
  for (const Expr &bound : loop.lower)
    first = std::max(first, bound.evaluate(counters, parameters));
  for (const Expr &bound : loop.upper)
    end = std::min(end, bound.evaluate(counters, parameters));
  for (int64_t counter = first; counter < end; counter += loop.step) {
    counters.push_back(counter);
    body();
    counters.pop_back();
  }
}

void forEachIteration(const Loops &loops, const Point &parameters,
                      const std::function<void(const Point &)> &visit) {
  Point counters;
  std::function<void()> descend = [&] {
    if (counters.size() == loops.size())
      visit(counters);
    else
      iterate(loops[counters.size()], counters, parameters, descend);
  };
  descend();
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash + value + 0x632be59bd9b4e019) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

namespace {

class Machine {
public:
  Machine(const Scop &scop, const Program &program, const Point &sizes)
      : scop(scop), parameters(program.parameters.evaluate(sizes)),
        registers(scop.storages.size()), expansions(scop.storages.size()) {
    for (const Expansion &expansion : program.expansions)
      expansions[expansion.storage] = &expansion;
    forEachIteration(scop.enclosing, parameters, [&](const Point &outer) {
      counters = outer;
      for (const Program::Part &part : program.parts) {
        for (unsigned storage = 0; storage < registers.size(); ++storage)
          if (scop.isPrivate(storage))
            registers[storage] = kLost;
        std::visit([&](const auto &one) { run(one); }, part);
      }
      elements.clear();
      for (unsigned storage = 0; storage < registers.size(); ++storage)
        if (!scop.isPrivate(storage))
          results.push_back(registers[storage]);
    });
  }

  std::vector<Instance> trace;
  /// Each cell that was touched, by a hash of its address.
  std::map<uint64_t, uint64_t> memory;
  /// What each general statement computed.
  std::multiset<uint64_t> effects;
  /// The registers that outlive the nest.
  std::vector<uint64_t> results;
  bool leftAnExpansion = false;

private:
  static constexpr uint64_t kLost = 0xdead;

  bool holds(const Condition &condition) const {
    return condition.holdsAt(counters, parameters);
  }

  void run(const Node &node) {
    auto runChildren = [&] {
      for (const Node &child : node.children)
        run(child);
    };
    if (node.isLoop())
      iterate(node.loop, counters, parameters, runChildren);
    else if (node.kind == Node::Kind::If && holds(node.condition))
      runChildren();
    else if (node.kind == Node::Kind::Statement && holds(node.statement.domain))
      execute(node.statement);
  }

  void run(const Band &band) {
    unsigned level = counters.size();
    if (level == band.numEnclosing && !holds(band.entry))
      return;
    for (bool isEpilogue : {false, true}) {
      if (isEpilogue && level < band.depth())
        iterate(band.loops[level], counters, parameters, [&] { run(band); });
      for (const BandStatement &placed : band.statements)
        if (placed.level == level &&
            (placed.isEpilogue && level < band.depth()) == isEpilogue &&
            holds(placed.domain))
          execute(placed);
    }
  }

  void run(const PerfectNest &perfect) {
    unsigned level = counters.size();
    if (level == perfect.numEnclosing) {
      keptFrom.clear();
      for (const Block &block : perfect.blocks)
        for (const BandStatement &placed : block.statements)
          for (const Access &access : scop.bodies[placed.id].accesses)
            if (access.writes && access.storage)
              keptFrom[*access.storage] = perfect.loops.size();
      for (const Carried &carried : perfect.carried)
        keptFrom[carried.storage] = carried.level;
      if (!holds(perfect.entry))
        return;
    } else {
      for (auto [storage, first] : keptFrom)
        if (first == level && scop.storages[storage].isRegister)
          registers[storage] = kLost;
    }
    for (const BandStatement &start : perfect.starts)
      if (start.level == level)
        execute(start);
    if (level == perfect.loops.size())
      run(perfect.body, perfect);
    else
      iterate(perfect.loops[level], counters, parameters,
              [&] { run(perfect); });
  }

  void run(const std::vector<GuardNode> &body, const PerfectNest &perfect) {
    auto isMet = [&](const Constraint &test) {
      int64_t value = test.expr.evaluate(counters, parameters);
      return test.isEquality ? value == 0 : value >= 0;
    };
    for (const GuardNode &node : body)
      if (!node.block)
        run(std::all_of(node.test.begin(), node.test.end(), isMet)
                ? node.then
                : node.otherwise,
            perfect);
      else
        for (const BandStatement &placed :
             perfect.blocks[*node.block].statements)
          execute(placed);
  }

  uint64_t &scalar(unsigned storage, const Point &own) {
    if (!expansions[storage])
      return registers[storage];
    uint64_t address = mix(0, storage);
    size_t level = scop.enclosing.size();
    for (const auto &[origin, step, size] : expansions[storage]->dimensions) {
      int64_t index = (Expr(own[level++]) - origin)
                          .floorDiv(step)
                          .evaluate(own, parameters);
      leftAnExpansion |= index < 0 || index >= size.evaluate({}, parameters);
      address = mix(address, index);
    }
    return elements.try_emplace(address, kLost).first->second;
  }

  /// Arguments overlap, each shifted by its number. An unknown subscript is 1.
  uint64_t &element(unsigned storage, const Access &access, const Point &own) {
    bool overlaps = scop.storages[storage].origin == Origin::Argument;
    uint64_t address = mix(0, overlaps ? 0 : storage + 1);
    for (size_t k = 0; k < 2; ++k) {
      bool isKnown = k < access.subscripts.size() && access.subscripts[k];
      int64_t index =
          isKnown ? access.subscripts[k]->evaluate(own, parameters) : 1;
      address = mix(address, index + (overlaps && k == 0 ? storage : 0));
    }
    return memory.try_emplace(address, address).first->second;
  }

  void execute(const Statement &statement) {
    const StatementBody &body = scop.bodies[statement.id];
    uint64_t hash = mix(0, statement.id);
    Point own;
    for (const Expr &counter : statement.counters) {
      own.push_back(counter.evaluate(counters, parameters));
      hash = mix(hash, own.back());
    }
    std::vector<uint64_t *> targets;
    auto touch = [&](const Access &access, uint64_t &cell) {
      if (access.reads)
        hash = mix(hash, cell);
      if (access.writes)
        targets.push_back(&cell);
    };
    for (const Access &access : body.accesses) {
      if (!access.condition.holdsAt(own, parameters))
        continue;
      if (access.storage && scop.storages[*access.storage].scope)
        touch(access, scalar(*access.storage, own));
      else if (access.storage)
        touch(access, element(*access.storage, access, own));
      else
        for (unsigned storage = 0; storage < registers.size(); ++storage)
          if (!scop.storages[storage].scope)
            touch(access, element(storage, access, own));
    }
    for (uint64_t *target : targets)
      *target = hash;
    if (body.kind == StatementBody::Kind::General)
      effects.insert(hash);
    trace.emplace_back(statement.id, std::move(own));
  }

  const Scop &scop;
  Point parameters, counters;
  std::vector<uint64_t> registers;
  std::vector<const Expansion *> expansions;
  std::map<uint64_t, uint64_t> elements;
  /// For what the current perfect nest writes, the first loop that carries it.
  std::map<unsigned, unsigned> keptFrom;
};

} // namespace

static Machine runInput(const Scop &scop, const Point &sizes) {
  return {scop, {scop.root, Parameters(scop.numParameters)}, sizes};
}

std::vector<Instance> instancesOf(const Scop &scop, const Point &sizes) {
  return runInput(scop, sizes).trace;
}

std::vector<Instance> instancesOf(const isl::schedule &schedule,
                                  const Point &sizes) {
  isl::set at(schedule.ctx(),
              "[p0, p1] -> { : p0 = " + std::to_string(sizes[0]) +
                  " and p1 = " + std::to_string(sizes[1]) + " }");
  std::map<Point, Instance> byTime;
  isl::union_map times = schedule.map().intersect_domain(schedule.domain());
  times.intersect_params(at).foreach_map([&](const isl::map &map) {
    unsigned id = std::stoi(map.domain_tuple_id().name().substr(1));
    map.wrap().foreach_point([&](const isl::point &point) {
      Point all;
      point.multi_val().list().foreach (
          [&](const isl::val &value) { all.push_back(value.num_si()); });
      auto time = all.begin() + map.domain_tuple_dim();
      byTime[{time, all.end()}] = {id, {all.begin(), time}};
    });
  });
  std::vector<Instance> instances;
  instances.reserve(byTime.size());
  for (const auto &entry : byTime)
    instances.push_back(entry.second);
  return instances;
}

std::vector<Point> sizesWithin(const Condition &context) {
  std::vector<Point> allowed;
  for (const Point &sizes : std::vector<Point>{
           {-1, 2}, {0, 0}, {1, 1}, {3, -2}, {2, 0}, {2, 5}, {3, 3}, {5, 2}})
    if (context.holdsAt({}, sizes))
      allowed.push_back(sizes);
  return allowed;
}

static std::string describe(const PerfectNest &perfect) {
  std::string text = "if " + perfect.entry.str() + "\n";
  for (const Loop &loop : perfect.loops)
    text += "for " + describe(loop) + "\n";
  for (const BandStatement &start : perfect.starts)
    text += "  starts S" + std::to_string(start.id) + "\n";
  for (const Carried &carried : perfect.carried)
    text += "  carries value" + std::to_string(carried.storage) + " from i" +
            std::to_string(carried.level) + "\n";
  for (const Block &block : perfect.blocks) {
    text += "  if " + block.guard.str() + ":";
    for (const BandStatement &placed : block.statements)
      text += " S" + std::to_string(placed.id);
    text += "\n";
  }
  return text;
}

static testing::AssertionResult failureAt(const Point &sizes,
                                          const Program &program) {
  testing::AssertionResult failure = testing::AssertionFailure();
  for (const Program::Part &part : program.parts)
    if (const auto *perfect = std::get_if<PerfectNest>(&part))
      failure << "\n" << describe(*perfect);
  for (const Expansion &expansion : program.expansions)
    failure << "expands value" << expansion.storage << "\n";
  return failure << "at sizes " << testing::PrintToString(sizes) << ", ";
}

testing::AssertionResult keepsOrder(const Scop &scop, const Program &program) {
  for (const Point &sizes : sizesWithin(scop.context)) {
    std::vector<Instance> before = instancesOf(scop, sizes);
    std::vector<Instance> after = Machine(scop, program, sizes).trace;
    auto [expected, found] =
        std::mismatch(before.begin(), before.end(), after.begin(), after.end());
    if (before != after)
      return failureAt(sizes, program)
             << (found == after.end() ? "nothing"
                                      : testing::PrintToString(*found))
             << " runs in the place of "
             << (expected == before.end() ? "nothing"
                                          : testing::PrintToString(*expected));
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult keepsResult(const Scop &scop, const Program &program) {
  for (const Point &sizes : sizesWithin(scop.context)) {
    Machine before = runInput(scop, sizes), after(scop, program, sizes);
    if (after.leftAnExpansion)
      return failureAt(sizes, program) << "an expanded scalar is out of bounds";
    if (before.effects != after.effects)
      return failureAt(sizes, program) << "the general bodies differ";
    if (before.results != after.results)
      return failureAt(sizes, program) << "the results differ";
    // A load whose value nothing needs may be left out.
    for (auto [address, value] : before.memory)
      after.memory.try_emplace(address, address);
    if (before.memory.size() != after.memory.size())
      return failureAt(sizes, program) << "other cells are touched";
    if (before.memory != after.memory)
      return failureAt(sizes, program) << "the memory differs";
  }
  return testing::AssertionSuccess();
}

} // namespace polyperfect::poly::test
