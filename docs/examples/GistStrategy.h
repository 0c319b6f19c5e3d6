#pragma once

#include "polyhedral/Guards/GuardStrategy.h"
#include "polyhedral/Isl/FromIsl.h"

namespace polyperfect::poly {

/// The statement's domain, less what isl can tell from the hull.
struct GistStrategy : GuardStrategy {
  Condition choose(const GuardProblem &problem) const override {
    isl::set guard = problem.must.gist(problem.hull);
    return toCondition(problem.prover.getIsl(), guard);
  }
};

} // namespace polyperfect::poly
