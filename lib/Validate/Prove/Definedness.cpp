#include "Validate/Prove/Definedness.h"

#include "polyhedral/Isl/Coalesce.h"

#include <cmath>
#include <list>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Failures in more pieces than this are not taken apart any further.
static constexpr unsigned kMaxFailurePieces = 24;

Definedness::Definedness(Program &before, const Program &after,
                         const Terms &terms, const Demands &demands)
    : before(before), terms(terms), magnitudes(before, after, terms),
      ownReach(before), premises(collectPremises(before, terms)) {
  auto add = [&](const Demand &demand) {
    faults.push_back({demand.place, ownReach.isCertain(demand.place), &demand});
  };
  // The lengths of loops excuse the most, and the traps the least.
  auto lengths = ArrayRef(premises).take_front(before.loops.size());
  llvm::for_each(lengths, add);
  for (const Demand &demand : demands.ranges)
    if (demand.failure == Demand::Failure::Undefined)
      add(demand);
  llvm::for_each(llvm::drop_begin(premises, lengths.size()), add);
  for (const PoisonUse &use : demands.poisonUses)
    if (use.isFatal)
      poisonFaults[use.term].push_back({use.place,
                                        ownReach.isCertain(use.place), nullptr,
                                        std::nullopt, use.instances});
}

/// How large the magnitude of a value may be, with a margin for its rounding.
static double getRoom(const Demand &demand) {
  return 0.999 * std::min(-toDouble(demand.least), toDouble(demand.limit));
}

/// The instances at which `demand` fails, whatever the parameters are.
static isl::set findFailures(const Demand &demand) {
  const isl::set &all = demand.instances;
  isl::pw_aff value = demand.value.intersect_domain(all);
  isl::set below = value.lt_set(all.pw_aff_on_domain(demand.least));
  return demand.limit.is_infty()
             ? below
             : below.unite(value.ge_set(all.pw_aff_on_domain(demand.limit)));
}

const Magnitude &Definedness::getMagnitude(Fault &fault) {
  if (!fault.magnitude)
    fault.magnitude =
        magnitudes.find(fault.demand->value, before.getSite(fault.place));
  return *fault.magnitude;
}

/// The parameters for which `fault` has instances. They are not limited to
/// their intervals, since each constraint splits what they are taken from.
const isl::set &Definedness::getSizes(Fault &fault) {
  if (fault.sizes)
    return *fault.sizes;
  if (!fault.instances) {
    fault.instances = isl::set::empty(fault.demand->instances.space());
    if (getMagnitude(fault).limit >= getRoom(*fault.demand))
      findFailures(*fault.demand).foreach_basic_set([&](const isl::set &piece) {
        if (!limitToIntervals(piece, terms, before.context).is_empty())
          fault.instances = fault.instances->unite(piece);
      });
  }
  return fault.sizes.emplace(poly::coalesced(fault.instances->params()));
}

static bool haveCommon(const Parameters &some, const Parameters &others) {
  return llvm::any_of(
      some, [&](const std::string &name) { return others.count(name); });
}

// A fault in other parameters would only cut the failures into pieces.
bool Definedness::isRelated(Fault &fault, const Parameters &sources) {
  const Parameters &own = getMagnitude(fault).sources;
  return own.empty() || haveCommon(own, sources);
}

/// Gives each minimum and maximum among `sources` its value.
isl::set Definedness::attainExtremes(isl::set failures,
                                     const Parameters &sources,
                                     unsigned maxPieces) const {
  for (const auto &[name, extreme] : terms.extremes) {
    if (!sources.count(name) || failures.n_basic_set() > maxPieces)
      continue;
    isl::set attained = before.reader.getUniverse(0)
                            .param_pw_aff_on_domain(name)
                            .eq_set(extreme.value)
                            .params();
    failures = poly::coalesced(limitToIntervals(
        failures.intersect_params(attained), terms, before.context));
  }
  return failures;
}

/// The parameters for which the magnitude alone does not meet `demand`.
isl::set Definedness::findHugeSizes(const Demand &demand,
                                    const Magnitude &magnitude) const {
  isl::set all = before.reader.getUniverse(0), sizes = all.complement();
  double factor = getRoom(demand) / magnitude.ordinaryLimit;
  if (factor < 1)
    return all.params();
  isl::pw_aff limit = all.pw_aff_on_domain(
      isl::val(all.ctx(), kOrdinaryBits + std::ilogb(factor)).pow2());
  for (const std::string &name : magnitude.sources)
    if (auto found = terms.arguments.find(name);
        found != terms.arguments.end() && found->second.isWide) {
      isl::pw_aff argument = all.param_pw_aff_on_domain(name);
      sizes = sizes.unite(argument.ge_set(limit))
                  .unite(argument.lt_set(limit.neg()));
    }
  return limitToIntervals(sizes.params(), terms, before.context);
}

Violation Definedness::excuse(Operation *place, const isl::set &failures,
                              ArrayRef<Fault *> chosen, const Reach *reach) {
  auto alignWith = [&](const isl::set &set, const isl::set &other) {
    isl::space space = other.space();
    return limitToIntervals(before.context.manage(isl_set_align_params(
                                set.copy(), space.release())),
                            terms, before.context);
  };
  Violation result{failures.params()};
  std::optional<isl::set> rest;
  for (bool isCertain : {true, false}) {
    for (Fault *fault : chosen) {
      if (fault->isCertain != isCertain)
        continue;
      if (result.sizes.is_empty() ||
          result.sizes.n_basic_set() > kMaxFailurePieces)
        return result;
      const isl::set &excused = getSizes(*fault);
      if (excused.is_empty())
        continue;
      result.sizes = alignWith(result.sizes, excused);
      if (result.sizes.is_disjoint(excused))
        continue;
      if (isCertain || !reach) {
        result.sizes = poly::coalesced(result.sizes.subtract(excused));
        result.isHopeful |= !isCertain;
        continue;
      }
      rest = rest ? alignWith(*rest, excused)
                  : failures.intersect_params(result.sizes);
      rest = poly::coalesced(rest->subtract(
          reach->findReaching(fault->place, *fault->instances, place, *rest)));
      result.sizes = rest->params();
    }
  }
  return result;
}

/// Relates the parameters of `differences` that come from the same symbols.
/// That takes far fewer pieces than it would to give each its value.
isl::set Definedness::tieReadings(isl::set failures,
                                  const isl::set &differences) const {
  struct Group {
    Parameters members, sources;
  };
  std::list<Group> groups;
  for (int dim = 0; dim < isl_set_dim(differences.get(), isl_dim_param);
       ++dim) {
    std::string name =
        isl_set_get_dim_name(differences.get(), isl_dim_param, dim);
    Group own{{name}, magnitudes.findForParameter(name).sources};
    groups.remove_if([&](Group &other) {
      if (!haveCommon(own.sources, other.sources))
        return false;
      own.members.merge(other.members);
      own.sources.merge(other.sources);
      return true;
    });
    groups.push_back(own);
  }
  for (const auto &[members, sources] : groups) {
    if (failures.is_empty() || failures.n_basic_set() > kMaxFailurePieces)
      break;
    isl::set tie = attainExtremes(before.reader.getUniverse(0).params(),
                                  sources, kMaxFailurePieces);
    for (const std::string &name : sources)
      if (!members.count(name))
        tie = tie.project_out_param(name);
    failures = poly::coalesced(failures.intersect_params(poly::coalesced(tie)));
  }
  return failures;
}

/// Those of `instances` at which some limit may cut something off.
isl::set Definedness::keepCuts(const isl::set &instances) {
  if (instances.is_empty())
    return instances;
  while (cuts.size() < terms.cuts.size()) {
    isl::set cut = terms.cuts[cuts.size()];
    Parameters sources = magnitudes.findSources(cut);
    SmallVector<Fault *> chosen;
    for (Fault &fault : MutableArrayRef(faults).take_front(before.loops.size()))
      if (fault.isCertain && isRelated(fault, sources))
        chosen.push_back(&fault);
    cut = limitToIntervals(cut, terms, before.context);
    cuts.push_back(excuse(nullptr,
                          attainExtremes(cut, sources, kMaxFailurePieces),
                          chosen, nullptr)
                       .sizes);
  }
  isl::set kept = isl::set::empty(instances.space());
  for (const isl::set &cut : cuts)
    kept = kept.unite(instances.intersect_params(cut));
  return kept;
}

Violation Definedness::findViolation(const Program &program,
                                     const Demand &demand, const Reach *reach,
                                     bool inOrder) {
  Magnitude magnitude =
      magnitudes.find(demand.value, program.getSite(demand.place));
  if (magnitude.limit < getRoom(demand))
    return {isl::set::empty(demand.instances.space().params())};
  isl::set failures =
      limitToIntervals(findFailures(demand), terms, before.context);
  if (!failures.is_empty())
    failures = keepEarly(program, program.getSite(demand.place), failures);
  // Until they are tied to their values, all limits seem to cut.
  bool deviates = demand.failure == Demand::Failure::Deviates;
  if (deviates && !failures.is_empty()) {
    magnitude.sources = magnitudes.findSources(demand.value.domain());
    failures =
        attainExtremes(keepCuts(tieReadings(failures, demand.value.domain())),
                       magnitude.sources, UINT_MAX);
  }
  if (failures.is_empty())
    return {failures.params()};
  SmallVector<Fault *> chosen;
  for (Fault &fault : faults)
    if ((!inOrder || before.standsBefore(fault.demand->user, demand.user)) &&
        isRelated(fault, magnitude.sources))
      chosen.push_back(&fault);
  bool hasExtremes =
      llvm::any_of(magnitude.sources, [&](const std::string &name) {
        return terms.extremes.count(name);
      });
  // Each extreme may double the pieces, so first see whether the bounds that
  // are known of them will do.
  Violation result = excuse(demand.place, failures, chosen, reach);
  if (result.sizes.is_empty())
    return result;
  if (hasExtremes && !deviates) {
    failures = attainExtremes(failures, magnitude.sources, kMaxFailurePieces);
    result = excuse(demand.place, failures, chosen, reach);
  }
  if (!result.sizes.is_empty() &&
      std::max(result.sizes.n_basic_set(), failures.n_basic_set()) >
          kMaxFailurePieces)
    result.sizes = findHugeSizes(demand, magnitude);
  return result;
}

Violation Definedness::findViolation(const PoisonUse &use, const Reach *reach) {
  return excuse(
      use.place, use.instances,
      llvm::to_vector(llvm::make_pointer_range(poisonFaults[use.term])), reach);
}

Violation Definedness::findTraps(Operation *op, const isl::set &instances,
                                 const Reach &reach) {
  SmallVector<Fault *> chosen;
  for (Fault &fault : faults)
    if (fault.demand->failure == Demand::Failure::Traps)
      chosen.push_back(&fault);
  return excuse(op, limitToIntervals(instances, terms, before.context), chosen,
                &reach);
}
