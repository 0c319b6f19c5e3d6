#include "polyhedral/Schedule/Legality.h"

#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Schedule/Instances.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

/// The pairs of one dependence that a schedule does not keep. Both are
/// `{ Source[i] -> Sink[j] }`.
struct Unkept {
  isl::map reversed, tied;
};

class Timestamps {
public:
  Timestamps(const IslContext &isl, const isl::schedule &schedule) : isl(isl) {
    schedule.map()
        .intersect_domain(schedule.domain())
        .foreach_map([&](const isl::map &map) {
          unsigned action =
              *actionNamed(isl_map_get_tuple_name(map.get(), isl_dim_in));
          times.emplace(action,
                        map.gist_domain(map.domain()).as_pw_multi_aff());
        });
  }

  /// Dimension by dimension, since most pairs are ordered by the first few.
  Unkept check(const Dependence &dependence) const {
    const isl::pw_multi_aff &from = times.at(dependence.source);
    const isl::pw_multi_aff &to = times.at(dependence.sink);
    Unkept unkept{isl::map::empty(dependence.pairs.space()), dependence.pairs};
    for (int k = 0; k < isl_pw_multi_aff_dim(from.get(), isl_dim_out) &&
                    !unkept.tied.is_empty();
         ++k) {
      isl::pw_aff first = from.at(k), second = to.at(k);
      unkept.reversed = unkept.reversed.unite(unkept.tied.intersect(
          isl.manage(isl_pw_aff_gt_map(first.copy(), second.copy()))));
      unkept.tied = unkept.tied.intersect(
          isl.manage(isl_pw_aff_eq_map(first.copy(), second.copy())));
    }
    return unkept;
  }

private:
  const IslContext &isl;
  /// `{ Statement[i] -> [time] }` for each action.
  std::map<unsigned, isl::pw_multi_aff> times;
};

} // namespace

std::string Violation::explain() const {
  const char *name = kind == Dependence::Kind::Flow   ? "flow"
                     : kind == Dependence::Kind::Anti ? "anti"
                                                      : "output";
  return std::string("it breaks the ") + name + " dependence from " +
         nameOf({source}) + " to " + nameOf({sink}) + ": " + sourceInstance +
         " must run before " + sinkInstance + atSizes(parameters) +
         (isTie ? ", but both have the same time" : ", but runs after it");
}

std::optional<Violation> poly::findViolation(IslScop &scop,
                                             const isl::schedule &schedule) {
  Timestamps times(scop.getIsl(), schedule);
  for (const Dependence &dependence : scop.getDependences()) {
    auto [reversed, tied] = times.check(dependence);
    bool isTie = reversed.is_empty();
    if (isTie && tied.is_empty())
      continue;
    auto [parameters, both] = findSample(
        scop.getIsl(), (isTie ? tied : reversed).wrap(), scop.getContext());
    auto middle = both.begin() + scop.getDepth(dependence.source);
    return Violation{
        dependence.kind,
        dependence.source,
        dependence.sink,
        dependence.storage,
        nameInstance(nameOf({dependence.source}), {both.begin(), middle}),
        nameInstance(nameOf({dependence.sink}), {middle, both.end()}),
        std::move(parameters),
        isTie};
  }
  return std::nullopt;
}

isl::set poly::findLegalSizes(IslScop &scop, const isl::schedule &schedule) {
  Timestamps times(scop.getIsl(), schedule);
  isl::set legal = scop.getContext();
  for (const Dependence &dependence : scop.getDependences()) {
    auto [reversed, tied] = times.check(dependence);
    legal = coalesced(
        legal.subtract(coalesced(reversed.unite(tied).wrap().params())));
  }
  return legal;
}
