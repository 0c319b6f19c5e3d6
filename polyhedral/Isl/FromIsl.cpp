#include "polyhedral/Isl/FromIsl.h"

#include "polyhedral/Isl/Coalesce.h"

#include <isl/constraint.h>

using namespace polyperfect;
using namespace polyperfect::poly;

int64_t poly::toInteger(const isl::val &value) {
  if (!value.is_int() || value.abs().gt(INT64_MAX))
    throw Overflow();
  return value.num_si();
}

Expr poly::toExpr(const IslContext &isl, const isl::aff &aff) {
  isl::val denominator = isl.manage(isl_aff_get_denominator_val(aff.get()));
  Expr sum = toInteger(aff.constant_val().mul(denominator));
  for (isl_dim_type type : {isl_dim_param, isl_dim_in, isl_dim_div})
    for (int k = 0; k < isl_aff_dim(aff.get(), type); ++k) {
      isl::val factor =
          isl.manage(isl_aff_get_coefficient_val(aff.get(), type, k));
      if (factor.is_zero())
        continue;
      Expr atom = type == isl_dim_param ? Expr::parameter(k) : Expr::loop(k);
      if (type == isl_dim_div)
        atom = toExpr(isl, isl.manage(isl_aff_get_div(aff.get(), k)));
      sum = sum + atom * toInteger(factor.mul(denominator));
    }
  return sum.floorDiv(toInteger(denominator));
}

/// The divisions of `convex` must be explicit.
static Clause toClause(const IslContext &isl, const isl::basic_set &convex) {
  std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> all(
      isl_basic_set_get_constraint_list(convex.get()),
      &isl_constraint_list_free);
  if (!all)
    isl::exception::throw_last_error(isl.get());
  Clause clause({}, false);
  for (int k = 0; k < isl_constraint_list_size(all.get()); ++k) {
    std::unique_ptr<isl_constraint, decltype(&isl_constraint_free)> one(
        isl_constraint_list_get_at(all.get(), k), &isl_constraint_free);
    if (isl.check(isl_constraint_is_div_constraint(one.get())))
      continue;
    Expr expr = toExpr(isl, isl.manage(isl_constraint_get_aff(one.get())));
    bool isEquality = isl.check(isl_constraint_is_equality(one.get()));
    clause.constraints.push_back((isEquality ? equal : atLeast)(expr, 0));
  }
  return clause;
}

static std::vector<Clause> piecesOf(const IslContext &isl,
                                    const isl::set &set) {
  std::vector<Clause> pieces;
  isl.manage(isl_set_compute_divs(coalesced(set).release()))
      .foreach_basic_set([&](const isl::basic_set &piece) {
        pieces.push_back(toClause(isl, piece));
      });
  return pieces;
}

Condition poly::toCondition(const IslContext &isl, const isl::set &set) {
  std::vector<Clause> pieces = piecesOf(isl, set);
  if (pieces.size() < 2)
    return pieces.empty() ? Condition::never() : pieces.front();
  isl::basic_set hull =
      isl.manage(isl_set_simple_hull(isl_set_remove_divs(set.copy())));
  Condition condition = toClause(isl, hull);
  for (const Clause &gap : piecesOf(isl, hull.subtract(set).gist(hull)))
    condition.add(!gap);
  return condition;
}
