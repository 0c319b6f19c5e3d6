#include "Report/Sizes.h"

#include "polyhedral/IslSets.h"

#include "llvm/ADT/STLExtras.h"

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Expr;
using Sizes = std::map<unsigned, int64_t>;

static Sizes collectWishes(const InputTree &input, int64_t wish) {
  Sizes sizes;
  for (const InputTree::Site &site : input.sites)
    forEachParameter(site.domain, [&](unsigned k) { sizes[k] = wish; });
  for (auto side : {&poly::Loop::lower, &poly::Loop::upper})
    for (const poly::Loop *loop : input.loops)
      for (const Expr &bound : loop->*side)
        bound.forEachVariable([&](const Expr::Term &term) {
          if (term.kind == Expr::Kind::Parameter)
            sizes[term.number] = side == &poly::Loop::lower ? 0 : wish;
        });
  forEachParameter(input.nest.context,
                   [&](unsigned k) { sizes.emplace(k, wish); });
  return sizes;
}

static void moveIntoRange(Sizes &sizes, const InputTree &input) {
  const InputTree::Site &body = *llvm::find_if(
      input.sites, [](const auto &site) { return site.role == Role::Body; });
  std::map<unsigned, Expr> dimensions;
  for (auto [position, wish] : sizes)
    dimensions.emplace(position, Expr::loop(body.depth + dimensions.size()));

  poly::IslContext isl(kMaxSampleOperations);
  // { [the body's counters, the sizes] }
  isl::space space = poly::makeSpace(isl, 0, body.depth + sizes.size());
  auto toSet = [&](const poly::Condition &condition) {
    return poly::toSet(isl, space, condition.rewrite([&](const Expr &expr) {
      return expr.rewrite([&](Expr::Kind kind, unsigned k) {
        return kind == Expr::Kind::Loop ? Expr::loop(k) : dimensions.at(k);
      });
    }));
  };
  isl::set allowed = toSet(input.nest.context & body.domain);
  if (allowed.is_empty())
    allowed = toSet(input.nest.context);
  if (allowed.is_empty())
    return;
  int dimension = int(body.depth);
  for (auto &[position, size] : sizes) {
    Expr parameter = Expr::parameter(position);
    isl::set above = allowed.intersect(toSet(poly::atLeast(parameter, size)));
    size = toInteger(above.is_empty() ? allowed.dim_max_val(dimension)
                                      : above.dim_min_val(dimension));
    allowed = allowed.intersect(toSet(poly::equal(parameter, size)));
    ++dimension;
  }
}

int64_t report::toInteger(const isl::val &value) {
  if (!value.is_int() || value.abs().gt(INT64_MAX))
    throw poly::Overflow();
  return value.num_si();
}

Sizes report::chooseSizes(const InputTree &input, int64_t wish) {
  Sizes sizes = collectWishes(input, wish);
  if (!sizes.empty())
    moveIntoRange(sizes, input);
  return sizes;
}
