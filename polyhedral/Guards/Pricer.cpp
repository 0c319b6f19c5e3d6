#include "polyhedral/Guards/Pricer.h"

#include "polyhedral/Affine/Integers.h"
#include "polyhedral/Cost/Count.h"
#include "polyhedral/Cost/Estimate.h"
#include "polyhedral/Ranges/Clamp.h"

#include <algorithm>
#include <cmath>

using namespace polyperfect;
using namespace polyperfect::poly;

/// For one exact count, and for one of each block together.
static constexpr int64_t kMaxEvaluationsOfPath = 100'000,
                         kMaxEvaluationsOfBody = 2'000'000;
static constexpr double kSamplesOfPath = 1024;

GuardPricer::GuardPricer(const PerfectNest &perfect, const Scop &scop,
                         const Parameters &parameters)
    : parameters(parameters), intervals(findIntervals(parameters, scop)),
      ranges([this](unsigned k) { return intervals[k]; }, scop.indexWidth),
      circuit(ranges),
      maxEvaluations(std::min(kMaxEvaluationsOfPath,
                              kMaxEvaluationsOfBody /
                                  int64_t(perfect.blocks.size() + 1))) {
  hull.loops = perfect.loops;
  hull.numEnclosing = perfect.numEnclosing;
  hull.entry = perfect.entry;
  for (const Loop &loop : hull.loops)
    ranges.enter(loop);
  try {
    values = parameters.evaluate(nominalInputs(scop));
  } catch (const Overflow &) {
    values.reset();
  }
}

void GuardPricer::build(const Body &body, Circuit::Parts &parts) {
  for (const GuardNode &node : body) {
    for (const Constraint &constraint : node.test)
      circuit.build(constraint, parts);
    build(node.then, parts);
    build(node.otherwise, parts);
  }
}

unsigned GuardPricer::findArea(const Body &body) {
  Circuit::Parts parts;
  build(body, parts);
  return circuit.getArea(parts);
}

unsigned GuardPricer::findAreaOfBounds() {
  Circuit::Parts parts;
  std::set<unsigned> seen;
  std::function<void(const Expr &)> build = [&](const Expr &value) {
    circuit.build(value, parts);
    value.forEachVariable([&](const Expr::Term &term) {
      if (term.kind == Expr::Kind::Parameter && seen.insert(term.number).second)
        if (const Parameters::Derived *derived =
                parameters.getDefinition(term.number))
          std::for_each(derived->operands.begin(), derived->operands.end(),
                        build);
    });
  };
  for (unsigned level = hull.numEnclosing; level < hull.loops.size(); ++level) {
    const Loop &loop = hull.loops[level];
    std::for_each(loop.lower.begin(), loop.lower.end(), build);
    for (const Expr &upper : loop.upper) {
      build(upper);
      circuit.build(below(Expr::loop(level), upper), parts);
    }
  }
  return circuit.getArea(parts);
}

double GuardPricer::count(const Condition &path) try {
  if (!values)
    return 0;
  for (const Clause &clause : path.clauses())
    if (Condition(clause).depth() == 0 && !clause.holdsAt({}, *values))
      return 0;
  if (std::optional<Counts> exact =
          countExactly(hull, path, *values, maxEvaluations))
    return double(exact->iterations);
  maxEvaluations = 0;
  return countIterations(hull.loops, hull.entry & path, *values,
                         kSamplesOfPath);
} catch (const Overflow &) {
  return 0;
}

double GuardPricer::countReaching(const Condition &path) {
  auto [entry, isNew] = counts.try_emplace(path.str());
  if (isNew)
    entry->second = count(path);
  return entry->second;
}

double GuardPricer::countExecutions(const Body &body, const Condition &path) {
  double total = 0;
  for (const GuardNode &node : body) {
    if (node.block)
      continue;
    Clause test(node.test, false);
    total += double(node.test.size()) * countReaching(path) +
             countExecutions(node.then, path & test) +
             countExecutions(node.otherwise, path & !test);
  }
  return total;
}

double GuardPricer::price(const Body &body, GuardCost cost) try {
  if (cost == GuardCost::Executions)
    return countExecutions(body);
  return cost == GuardCost::Area ? findArea(body) : countConstraints(body);
} catch (const Overflow &) {
  return HUGE_VAL;
}
