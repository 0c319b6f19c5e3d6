#include "Report/FixedSizes.h"

#include "polyhedral/Isl/IslSets.h"

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Expr;

Expr FixedSizes::fix(const Expr &expr) const {
  return expr.rewrite([&](Expr::Kind kind, unsigned k) {
    return kind == Expr::Kind::Loop ? Expr::loop(k) : values[k];
  });
}

isl::set FixedSizes::toSet(const poly::Condition &condition,
                           unsigned numLoops) const {
  return poly::toSet(
      isl, poly::makeSpace(isl, 0, numLoops),
      condition.rewrite([&](const Expr &expr) { return fix(expr); }));
}

isl::map FixedSizes::toMap(const std::vector<Expr> &results,
                           unsigned numLoops) const {
  isl::space space = poly::makeSpace(isl, 0, numLoops);
  isl::multi_aff all =
      isl::multi_aff::zero(space.add_unnamed_tuple(results.size()));
  for (size_t k = 0; k < results.size(); ++k)
    all = all.set_at(int(k), poly::toAff(isl, space, fix(results[k])));
  return all.as_map();
}
