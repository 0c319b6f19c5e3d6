#include "Validate/Prove/Magnitudes.h"

#include "Validate/Prove/Demands.h"

#include <cmath>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static double getAbsolute(const isl::val &number) {
  return std::min(std::abs(toDouble(number)), 0x1p256);
}

static void widenTo(Magnitude &all, const Magnitude &one) {
  all.limit = std::max(all.limit, one.limit);
  all.ordinaryLimit = std::max(all.ordinaryLimit, one.ordinaryLimit);
  all.sources.insert(one.sources.begin(), one.sources.end());
}

Magnitudes::Magnitudes(const Program &before, const Program &after,
                       const Terms &terms)
    : context(before.context), terms(terms) {
  addLoops(before);
  addLoops(after);
}

void Magnitudes::addLoops(const Program &program) {
  for (const Site *body : program.flatBodies) {
    const isl::set &domain = body->domain;
    Magnitude all{0, 0, findSources(domain)};
    isl::set iterations =
        limitToIntervals(domain, terms, context).project_out_all_params();
    for (int dim = 0; dim < static_cast<int>(body->getDepth()); ++dim)
      for (const isl::val &end :
           {iterations.dim_min_val(dim), iterations.dim_max_val(dim)})
        if (!end.is_nan())
          widenTo(all, {getAbsolute(end), getAbsolute(end)});
    counters[body->loops.back()] = all;
  }
  for (const LiftedLoop &loop : program.loops) {
    Magnitude all;
    for (const isl::pw_aff &bound : loop.lower)
      widenTo(all, find(bound, *loop.body));
    // No run gets further than this.
    double reach = all.limit + std::ldexp(loop.step, kRunBits);
    for (const isl::pw_aff &bound : loop.upper)
      widenTo(all, find(bound, *loop.body));
    all.limit = std::min(all.limit, reach);
    counters[loop.op] = all;
  }
}

Magnitude Magnitudes::findForParameter(const std::string &name) const {
  double limit = HUGE_VAL;
  if (auto found = terms.intervals.find(name); found != terms.intervals.end())
    limit = std::max(-found->second.getSignedMin().signedRoundToDouble(),
                     found->second.getSignedMax().signedRoundToDouble());
  Magnitude own{limit, limit};
  if (auto extreme = terms.extremes.find(name);
      extreme != terms.extremes.end()) {
    own = find(extreme->second.value, Site{});
    own.limit =
        std::min(own.limit, std::max(getAbsolute(extreme->second.least),
                                     getAbsolute(extreme->second.most)));
  } else if (auto argument = terms.arguments.find(name);
             argument != terms.arguments.end() && argument->second.isWide) {
    own.ordinaryLimit = std::ldexp(1, kOrdinaryBits);
  }
  own.sources.insert(name);
  return own;
}

Parameters Magnitudes::findSources(const isl::set &set) const {
  Parameters sources;
  for (int dim = 0; dim < isl_set_dim(set.get(), isl_dim_param); ++dim)
    sources.merge(
        findForParameter(isl_set_get_dim_name(set.get(), isl_dim_param, dim))
            .sources);
  return sources;
}

Magnitude Magnitudes::find(const isl::aff &value, const Site &site) const {
  double constant = getAbsolute(value.constant_val());
  Magnitude sum{constant, constant};
  for (isl_dim_type type : {isl_dim_param, isl_dim_in, isl_dim_div}) {
    for (int dim = 0; dim < isl_aff_dim(value.get(), type); ++dim) {
      double factor = getAbsolute(
          context.manage(isl_aff_get_coefficient_val(value.get(), type, dim)));
      if (factor == 0)
        continue;
      Magnitude term;
      if (type == isl_dim_param) {
        term = findForParameter(isl_aff_get_dim_name(value.get(), type, dim));
      } else if (type == isl_dim_in) {
        term = counters.lookup(site.loops[dim]);
      } else {
        term = find(context.manage(isl_aff_get_div(value.get(), dim)), site);
        ++term.limit;
        ++term.ordinaryLimit;
      }
      sum.limit += factor * term.limit;
      sum.ordinaryLimit += factor * term.ordinaryLimit;
      sum.sources.merge(term.sources);
    }
  }
  return sum;
}

Magnitude Magnitudes::find(const isl::pw_aff &value, const Site &site) const {
  Magnitude all;
  value.foreach_piece([&](const isl::set &, const isl::multi_aff &piece) {
    widenTo(all, find(piece.at(0), site));
  });
  return all;
}
