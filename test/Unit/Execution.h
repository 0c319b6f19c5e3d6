// Runs what the stages take and give, at small sizes.
//
// A statement writes a hash of its number, its counters and all that it reads.
// So two runs leave the same memory only if each value flows as it did.
#ifndef POLYPERFECT_TEST_UNIT_EXECUTION_H
#define POLYPERFECT_TEST_UNIT_EXECUTION_H

#include "polyhedral/Plan.h"

#include <gtest/gtest.h>

#include <variant>

namespace polyperfect::poly::test {

using Point = std::vector<int64_t>;

/// Parts that run one after the other, in each iteration of the enclosing
/// loops.
struct Program {
  using Part = std::variant<Node, Band, PerfectNest>;

  Program(Part part, Parameters parameters)
      : parts{std::move(part)}, parameters(std::move(parameters)) {}
  template <typename OnePart>
  Program(const std::vector<OnePart> &parts, Parameters parameters,
          std::vector<Expansion> expansions = {})
      : parts(parts.begin(), parts.end()), parameters(std::move(parameters)),
        expansions(std::move(expansions)) {}
  Program(const Plan &plan)
      : Program(plan.nests, plan.parameters, plan.expansions) {}

  std::vector<Part> parts;
  Parameters parameters;
  std::vector<Expansion> expansions;
};

/// A statement, with the input's counters.
using Instance = std::pair<unsigned, Point>;

/// The instances that `scop` runs, in order.
std::vector<Instance> instancesOf(const Scop &scop, const Point &sizes);
/// Those of a tree whose statements are `S0`, `S1`..., by isl's timestamps.
std::vector<Instance> instancesOf(const isl::schedule &schedule,
                                  const Point &sizes);

/// The values of the inputs at which programs are compared, as far as `context`
/// allows them.
std::vector<Point> sizesWithin(const Condition &context);

/// Calls `visit` with the counters of each iteration of `loops`, in order.
void forEachIteration(const Loops &loops, const Point &parameters,
                      const std::function<void(const Point &)> &visit);

/// Whether `program` runs the instances of `scop` in the same order.
testing::AssertionResult keepsOrder(const Scop &scop, const Program &program);

/// Whether `program` leaves the same memory as `scop`, runs each general
/// statement as often and on the same values, and touches no other cell. A
/// perfect nest loses each register that it does not carry.
testing::AssertionResult keepsResult(const Scop &scop, const Program &program);

} // namespace polyperfect::poly::test

#endif // POLYPERFECT_TEST_UNIT_EXECUTION_H
