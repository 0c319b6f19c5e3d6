#include "Validate/Lift/Orbit.h"

#include "Validate/Lift/Program.h"

#include "polyhedral/Isl/Coalesce.h"
#include "llvm/ADT/BitVector.h"

#include <numeric>

using namespace polyperfect;
using namespace polyperfect::validate;

void Machine::restrictTo(const isl::set &running) {
  initial = initial.intersect(running);
  for (Transition &transition : transitions)
    transition.step = transition.step.intersect_range(running);
  llvm::erase_if(transitions,
                 [](const Transition &each) { return each.step.is_empty(); });
}

isl::set Orbit::getTimes() const {
  isl::set all = states.front().apply(times.front());
  for (size_t mode = 1; mode < states.size(); ++mode)
    all = all.unite(states[mode].apply(times[mode]));
  return poly::coalesced(all);
}

namespace {

struct Edge : Transition {
  /// For each dimension, how much it changes if that is a constant.
  std::vector<std::optional<int64_t>> changes;
};

using Edges = std::vector<const Edge *>;

class OrbitGuesser {
public:
  OrbitGuesser(const poly::IslContext &context, const Machine &machine);

  std::optional<Orbit> run();

private:
  std::vector<llvm::BitVector> sortComponents(const llvm::BitVector &modes,
                                              const Edges &edges) const;
  bool visitSequence(const llvm::BitVector &modes, const Edges &edges,
                     unsigned depth);
  bool visitLoop(const llvm::BitVector &modes, const Edges &edges,
                 unsigned depth);
  void follow(const Edge &edge, const isl::set &sources);
  void layOutTimes();

  const poly::IslContext &context;
  const Machine &machine;
  const unsigned width;
  std::vector<Edge> allEdges;
  /// For each mode and depth, the place of its component among its siblings.
  std::vector<std::vector<int>> phases;
  std::vector<std::vector<Orbit::Counter>> countersByDepth;
  Orbit orbit;
};

OrbitGuesser::OrbitGuesser(const poly::IslContext &context,
                           const Machine &machine)
    : context(context), machine(machine), width(machine.initial.tuple_dim()),
      phases(machine.numModes) {
  for (const Transition &transition : machine.transitions) {
    Edge &edge = allEdges.emplace_back(Edge{transition, {}});
    isl::set deltas(transition.step.deltas().affine_hull());
    for (unsigned dim = 0; dim < width; ++dim) {
      isl::val change = context.manage(
          isl_set_plain_get_val_if_fixed(deltas.get(), isl_dim_set, dim));
      edge.changes.push_back(change.is_int() && change.abs().le(INT32_MAX)
                                 ? std::optional(change.num_si())
                                 : std::nullopt);
    }
  }
  orbit.states.assign(machine.numModes,
                      isl::set::empty(machine.initial.space()));
  orbit.states.front() = machine.initial;
}

/// The strongly connected components, each before those that it leads to.
std::vector<llvm::BitVector>
OrbitGuesser::sortComponents(const llvm::BitVector &modes,
                             const Edges &edges) const {
  std::vector<llvm::BitVector> reach(modes.size(),
                                     llvm::BitVector(modes.size()));
  for (const Edge *edge : edges)
    reach[edge->from].set(edge->to);
  for (unsigned via : modes.set_bits()) {
    reach[via].set(via);
    for (unsigned mode : modes.set_bits())
      if (reach[mode].test(via))
        reach[mode] |= reach[via];
  }
  std::vector<unsigned> order(modes.set_bits_begin(), modes.set_bits_end());
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::pair(reach[b].count(), a) < std::pair(reach[a].count(), b);
  });
  std::vector<llvm::BitVector> components;
  for (unsigned mode : order) {
    llvm::BitVector component(modes.size());
    for (unsigned other : reach[mode].set_bits())
      component[other] = reach[other].test(mode);
    if (!llvm::is_contained(components, component))
      components.push_back(component);
  }
  return components;
}

void OrbitGuesser::follow(const Edge &edge, const isl::set &sources) {
  isl::set &targets = orbit.states[edge.to];
  targets = poly::coalesced(targets.unite(sources.apply(edge.step)));
}

bool OrbitGuesser::visitSequence(const llvm::BitVector &modes,
                                 const Edges &edges, unsigned depth) {
  int phase = 0;
  for (const llvm::BitVector &component : sortComponents(modes, edges)) {
    for (unsigned mode : component.set_bits())
      phases[mode].push_back(phase);
    ++phase;
    Edges inner, leaving;
    for (const Edge *edge : edges)
      if (component.test(edge->from))
        (component.test(edge->to) ? inner : leaving).push_back(edge);
    if (!inner.empty() && !visitLoop(component, inner, depth))
      return false;
    for (const Edge *edge : leaving)
      follow(*edge, orbit.states[edge->from]);
  }
  return true;
}

// The edges on which the counter grows start an iteration. They are followed
// from every later value of the counter at once.
bool OrbitGuesser::visitLoop(const llvm::BitVector &modes, const Edges &edges,
                             unsigned depth) {
  std::optional<Orbit::Counter> counter;
  isl::map later = equateLeading(context, width, width, 0);
  for (unsigned dim = 0; dim < width; ++dim) {
    if (llvm::any_of(edges, [&](const Edge *edge) {
          return edge->changes[dim].value_or(-1) < 0;
        }))
      continue;
    int64_t step = 0;
    for (const Edge *edge : edges)
      step = std::gcd(step, edge->changes[dim].value_or(0));
    if (step == 0)
      later = context.manage(
          isl_map_equate(later.release(), isl_dim_in, dim, isl_dim_out, dim));
    else if (!counter)
      counter = Orbit::Counter{dim, step};
  }
  if (!counter)
    return false;
  isl::multi_aff pair = later.wrap().space().identity_multi_aff_on_domain();
  isl::aff distance = pair.at(static_cast<int>(width + counter->dim))
                          .sub(pair.at(static_cast<int>(counter->dim)));
  isl::aff zero = distance.scale(0);
  later = later.wrap()
              .intersect(distance.ge_set(zero))
              .intersect(distance.mod(counter->step).eq_set(zero))
              .unwrap();

  isl::set entries = isl::set::empty(machine.initial.space());
  for (unsigned mode : modes.set_bits())
    entries = entries.unite(orbit.states[mode]);
  isl::set sources = poly::coalesced(entries.apply(later));
  // A counter that is tested for equality does not pass the value that ends it.
  if ((edges.size() > 1 || edges.front()->step.n_basic_map() > 1) &&
      llvm::all_of(edges, [&](const Edge *edge) {
        return edge->changes == edges.front()->changes &&
               !llvm::is_contained(edge->changes, std::nullopt);
      })) {
    isl::set stops = sources;
    for (const Edge *edge : edges)
      stops = stops.subtract(edge->step.domain());
    sources = poly::coalesced(sources.subtract(stops.apply(later)));
  }
  Edges body;
  for (const Edge *edge : edges) {
    if (edge->changes[counter->dim] == 0)
      body.push_back(edge);
    else
      follow(*edge, sources);
  }
  countersByDepth.resize(std::max<size_t>(countersByDepth.size(), depth + 1));
  countersByDepth[depth].push_back(*counter);
  return visitSequence(modes, body, depth + 1);
}

void OrbitGuesser::layOutTimes() {
  orbit.times.assign(machine.numModes, equateLeading(context, width, 0, 0));
  orbit.positions.resize(width);
  llvm::BitVector isPlaced(width);
  unsigned next = 0;
  auto addDimension = [&](auto constrain) {
    for (auto [mode, time] : llvm::enumerate(orbit.times))
      time = context.manage(
          constrain(mode, isl_map_add_dims(time.copy(), isl_dim_out, 1)));
    ++next;
  };
  auto place = [&](unsigned dim) {
    if (isPlaced.test(dim))
      return false;
    isPlaced.set(dim);
    orbit.positions[dim] = next;
    addDimension([&](size_t, isl_map *time) {
      return isl_map_equate(time, isl_dim_in, dim, isl_dim_out, next);
    });
    return true;
  };
  for (unsigned dim = 0; dim < machine.numOuter; ++dim)
    place(dim);
  countersByDepth.emplace_back();
  for (std::vector<int> &own : phases)
    own.resize(countersByDepth.size());
  for (size_t depth = 0; depth < countersByDepth.size(); ++depth) {
    if (llvm::any_of(phases, [&](const auto &own) { return own[depth] != 0; }))
      addDimension([&](size_t mode, isl_map *time) {
        return isl_map_fix_si(time, isl_dim_out, next, phases[mode][depth]);
      });
    for (Orbit::Counter counter : countersByDepth[depth])
      if (place(counter.dim))
        orbit.counters.push_back(counter);
  }
  for (unsigned dim = 0; dim < width; ++dim)
    place(dim);
}

std::optional<Orbit> OrbitGuesser::run() {
  Edges edges;
  for (const Edge &edge : allEdges)
    edges.push_back(&edge);
  if (!visitSequence(llvm::BitVector(machine.numModes, true), edges, 0))
    return std::nullopt;
  layOutTimes();
  return std::move(orbit);
}

} // namespace

std::optional<Orbit> validate::guessOrbit(const poly::IslContext &context,
                                          const Machine &machine) {
  return OrbitGuesser(context, machine).run();
}

// The states are finitely many, and each but the first follows an earlier one.
// So the machine reaches them all, and it never leaves them.
bool validate::isExact(const poly::IslContext &context, const Machine &machine,
                       const Orbit &orbit) {
  std::vector<isl::set> reached(machine.numModes,
                                isl::set::empty(machine.initial.space()));
  reached.front() = machine.initial;
  isl::map backwards = context.manage(
      isl_map_lex_ge(orbit.times.front().space().range().release()));
  for (const auto &[from, to, step] : machine.transitions) {
    isl::map taken = step.intersect_domain(orbit.states[from]);
    reached[to] = poly::coalesced(reached[to].unite(taken.range()));
    if (!taken.apply_domain(orbit.times[from])
             .apply_range(orbit.times[to])
             .is_disjoint(backwards))
      return false;
  }
  return llvm::all_of_zip(
      reached, orbit.states,
      [&](const isl::set &found, const isl::set &states) {
        unsigned numParameters = isl_set_dim(states.get(), isl_dim_param);
        isl::set perRun = context.manage(
            isl_set_move_dims(states.copy(), isl_dim_param, numParameters,
                              isl_dim_set, 0, machine.numOuter));
        return context.check(isl_set_is_bounded(perRun.get())) &&
               found.is_equal(states);
      });
}
