#include "Report/Sizes.h"

#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Expr;
using Sizes = std::map<unsigned, int64_t>;

/// How many statements are tried for one that can run.
static constexpr size_t kMaxCandidates = 8;

static Sizes collectWishes(const InputTree &input, int64_t wish) {
  Sizes sizes;
  for (const InputTree::StatementInstances &instances : input.instanceSets)
    forEachParameter(instances.domain, [&](unsigned k) { sizes[k] = wish; });
  for (auto side : {&poly::Loop::lower, &poly::Loop::upper})
    for (const poly::Loop *loop : input.loops)
      for (const Expr &bound : loop->*side)
        bound.forEachVariable([&](const Expr::Term &term) {
          if (term.kind == Expr::Kind::Parameter)
            sizes[term.number] = side == &poly::Loop::lower ? 0 : wish;
        });
  forEachParameter(input.scop.context,
                   [&](unsigned k) { sizes.emplace(k, wish); });
  return sizes;
}

static void moveIntoRange(Sizes &sizes, const InputTree &input,
                          const poly::IslContext &isl) {
  std::vector<const InputTree::StatementInstances *> candidates;
  for (bool isBody : {true, false})
    for (const InputTree::StatementInstances &instances : input.instanceSets)
      if ((instances.role == Role::Body) == isBody &&
          candidates.size() < kMaxCandidates)
        candidates.push_back(&instances);
  unsigned depth = 0;
  for (const InputTree::StatementInstances *instances : candidates)
    depth = std::max(depth, instances->depth);
  std::map<unsigned, Expr> dimensions;
  for (auto [position, wish] : sizes)
    dimensions.emplace(position, Expr::loop(depth + dimensions.size()));

  // { [the counters, the sizes] }
  isl::space space = poly::makeSpace(isl, 0, depth + sizes.size());
  auto toSet = [&](const poly::Condition &condition) {
    return poly::toSet(isl, space, condition.rewrite([&](const Expr &expr) {
      return expr.rewrite([&](Expr::Kind kind, unsigned k) {
        return kind == Expr::Kind::Loop ? Expr::loop(k) : dimensions.at(k);
      });
    }));
  };
  isl::set allowed = toSet(input.scop.context);
  if (allowed.is_empty())
    return;
  for (const InputTree::StatementInstances *instances : candidates)
    if (isl::set runs = allowed.intersect(toSet(instances->domain));
        !runs.is_empty()) {
      allowed = runs;
      break;
    }
  int dimension = int(depth);
  for (auto &[position, size] : sizes) {
    Expr parameter = Expr::parameter(position);
    isl::set above = allowed.intersect(toSet(poly::atLeast(parameter, size)));
    size = poly::toInteger(above.is_empty() ? allowed.dim_max_val(dimension)
                                            : above.dim_min_val(dimension));
    allowed = allowed.intersect(toSet(poly::equal(parameter, size)));
    ++dimension;
  }
}

Sizes report::chooseSizes(const InputTree &input, int64_t wish) {
  Sizes sizes = collectWishes(input, wish);
  poly::IslContext isl(kMaxSampleOperations);
  if (!sizes.empty() &&
      !isl.withinBudget([&] { moveIntoRange(sizes, input, isl); }))
    throw poly::QuotaSpent();
  return sizes;
}

Sizes report::getNominalSizes(const InputTree &input) {
  Sizes sizes = collectWishes(input, 0);
  std::vector<int64_t> nominal = poly::nominalInputs(input.scop);
  for (auto &[position, size] : sizes)
    size = nominal[position];
  return sizes;
}
