#include "polyhedral/Schedule/Legality.h"

#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Schedule/Instances.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include <array>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;
using Fault = Violation::Fault;

static bool hasSetNode(const isl::schedule &schedule) {
  return !schedule.root().every_descendant([](const isl::schedule_node &node) {
    return !node.isa<isl::schedule_node_set>();
  });
}

/// Those of `pairs` that pass `node` together.
static isl::union_map keepInside(const isl::schedule_node &node,
                                 const isl::union_map &pairs) {
  if (!node.isa<isl::schedule_node_filter>())
    return pairs;
  isl::union_set filter = node.as<isl::schedule_node_filter>().filter();
  return pairs.intersect_domain(filter).intersect_range(filter);
}

/// Of `open`, the pairs `{ Source[i] -> Sink[j] }` that reach `node` together,
/// those that go to different children of a set node.
static isl::union_map findUnordered(const isl::schedule_node &node,
                                    isl::union_map open) {
  if (node.isa<isl::schedule_node_band>())
    open = open.eq_at(node.as<isl::schedule_node_band>().partial_schedule());
  isl::union_map here = node.isa<isl::schedule_node_set>()
                            ? open
                            : isl::union_map::empty(node.ctx());
  isl::union_map below = isl::union_map::empty(node.ctx());
  for (int k = 0; k < int(node.n_children()); ++k) {
    isl::union_map inside = keepInside(node.child(k), open);
    here = here.subtract(inside);
    below = below.unite(findUnordered(node.child(k), inside));
  }
  return here.unite(below);
}

namespace {

/// The pairs `{ Source[i] -> Sink[j] }` of one dependence that a schedule does
/// not keep, for each kind of fault.
using Unkept = std::array<std::pair<Fault, isl::map>, 3>;

class Timestamps {
public:
  Timestamps(IslScop &scop, const isl::schedule &schedule)
      : isl(scop.getIsl()), unordered(isl::union_map::empty(isl.get())) {
    schedule.map()
        .intersect_domain(schedule.domain())
        .foreach_map([&](const isl::map &map) {
          unsigned id =
              *statementNamed(isl_map_get_tuple_name(map.get(), isl_dim_in));
          times.emplace(id, map.gist_domain(map.domain()).as_pw_multi_aff());
        });
    // isl's times take a set node for a sequence.
    if (!hasSetNode(schedule))
      return;
    isl::union_map all = unordered;
    for (const Dependence &dependence : scop.getDependences())
      all = isl.manage(
          isl_union_map_add_map(all.release(), dependence.pairs.copy()));
    unordered = findUnordered(schedule.root(), all);
  }

  /// Dimension by dimension, since most pairs are ordered by the first few.
  Unkept check(const Dependence &dependence) const {
    const isl::pw_multi_aff &from = times.at(dependence.source);
    const isl::pw_multi_aff &to = times.at(dependence.sink);
    isl::space space = dependence.pairs.space();
    isl::map reversed = isl::map::empty(space), tied = dependence.pairs;
    for (int k = 0;
         k < isl_pw_multi_aff_dim(from.get(), isl_dim_out) && !tied.is_empty();
         ++k) {
      isl::pw_aff first = from.at(k), second = to.at(k);
      reversed = reversed.unite(tied.intersect(
          isl.manage(isl_pw_aff_gt_map(first.copy(), second.copy()))));
      tied = tied.intersect(
          isl.manage(isl_pw_aff_eq_map(first.copy(), second.copy())));
    }
    return {{{Fault::Unordered,
              unordered.extract_map(space).intersect(dependence.pairs)},
             {Fault::Reversed, reversed},
             {Fault::Tied, tied}}};
  }

private:
  const IslContext &isl;
  /// `{ Statement[i] -> [time] }` for each statement.
  std::map<unsigned, isl::pw_multi_aff> times;
  /// `{ Source[i] -> Sink[j] }`: the dependences that part at a set node.
  isl::union_map unordered;
};

} // namespace

const char *poly::getName(Dependence::Kind kind) {
  if (kind == Dependence::Kind::Flow)
    return "flow";
  return kind == Dependence::Kind::Anti ? "anti" : "output";
}

std::string Violation::explain() const {
  return std::string("it breaks the ") + getName(kind) + " dependence from " +
         nameOf({source}) + " to " + nameOf({sink}) + ": " + sourceInstance +
         " must run before " + sinkInstance + atSizes(parameters) +
         (fault == Fault::Reversed ? ", but runs after it"
          : fault == Fault::Tied ? ", but both have the same time"
                                 : ", but they are in different children of a "
                                   "set node, which may run in any order");
}

std::optional<Violation> poly::findViolation(IslScop &scop,
                                             const isl::schedule &schedule) {
  Timestamps times(scop, schedule);
  for (const Dependence &dependence : scop.getDependences())
    for (const auto &[fault, pairs] : times.check(dependence)) {
      if (pairs.is_empty())
        continue;
      auto [parameters, both] =
          findSample(scop.getIsl(), pairs.wrap(), scop.getContext());
      auto middle = both.begin() + scop.getDepth(dependence.source);
      return Violation{
          dependence.kind,
          dependence.source,
          dependence.sink,
          dependence.storage,
          nameInstance(nameOf({dependence.source}), {both.begin(), middle}),
          nameInstance(nameOf({dependence.sink}), {middle, both.end()}),
          std::move(parameters),
          fault};
    }
  return std::nullopt;
}

std::vector<Dependence> poly::findBroken(IslScop &scop,
                                         const isl::schedule &schedule) {
  Timestamps times(scop, schedule);
  std::vector<Dependence> broken;
  for (const Dependence &dependence : scop.getDependences()) {
    isl::map unkept = isl::map::empty(dependence.pairs.space());
    for (const auto &[fault, pairs] : times.check(dependence))
      unkept = unkept.unite(pairs);
    if (unkept.is_empty())
      continue;
    broken.push_back(dependence);
    broken.back().pairs = unkept;
  }
  return broken;
}

isl::set poly::findLegalSizes(const IslScop &scop,
                              const std::vector<Dependence> &broken) {
  isl::set legal = scop.getContext();
  for (const Dependence &dependence : broken)
    legal =
        coalesced(legal.subtract(coalesced(dependence.pairs.wrap().params())));
  return legal;
}
