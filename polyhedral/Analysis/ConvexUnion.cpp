#include "polyhedral/Analysis/ConvexUnion.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

static constexpr int kMaxQuestionsOfUnion = 256;

/// Whether each point of `region` is in one of `parts` from `first` on. It asks
/// at most `questions`, since the cases multiply.
static bool isCoveredBy(const Condition &region,
                        const std::vector<Condition> &parts, size_t first,
                        Prover &prover, int &questions) {
  if (--questions < 0)
    return false;
  auto isInOther = [&](const Clause &failed) {
    return isCoveredBy(region & !failed, parts, first + 1, prover, questions);
  };
  return prover.isEmpty(region) ||
         (first < parts.size() &&
          std::all_of(parts[first].clauses().begin(),
                      parts[first].clauses().end(), isInOther));
}

std::optional<Condition>
poly::findConvexUnion(const std::vector<Condition> &parts,
                      const Condition &known, Prover &prover) {
  Condition hull;
  auto addIfCommon = [&](const Constraint &side) {
    if (!hull.contains(side) &&
        std::all_of(parts.begin(), parts.end(), [&](const Condition &part) {
          return prover.implies(known & part, side);
        }))
      hull.add(side);
  };
  for (const Condition &part : parts)
    for (const Clause &clause : part.clauses())
      for (const auto &[expr, isEquality] : clause.constraints) {
        addIfCommon(clause.isNegated ? below(expr, 0) : atLeast(expr, 0));
        if (isEquality)
          addIfCommon(clause.isNegated ? below(0, expr) : atMost(expr, 0));
      }
  int questions = kMaxQuestionsOfUnion;
  if (!isCoveredBy(known & hull, parts, 0, prover, questions))
    return std::nullopt;
  return hull;
}
