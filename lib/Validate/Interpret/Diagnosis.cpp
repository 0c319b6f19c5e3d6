// The runs may order their stores differently, so they are compared cell by
// cell. The culprit is found by experiment: the transformed code is run again
// with one decision reversed, for each decision near the parting.
#include "Validate/Interpret/Diagnosis.h"

#include "Validate/Interpret/Comparison.h"
#include "Validate/Lift/Obstacle.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

static constexpr size_t kMaxExperiments = 300;

namespace {

/// The first actions on one cell, or the first events, that differ.
struct Divergence {
  /// Either may be null. Both are if the transformed code traps first.
  const Action *expected, *actual;
  /// How many actions came before, on the side that has fewer.
  size_t time;
};

bool isSameAction(const Run &before, const Action &expected, const Run &after,
                  const Action &actual) {
  if (expected.buffer)
    return !contradicts(expected.value, actual.value);
  const Event &old = before.events[expected.position],
              &now = after.events[actual.position];
  return describeEvent(old.op) == describeEvent(now.op) &&
         !contradicts(old.sharedMemory, now.sharedMemory) &&
         llvm::all_of_zip(old.operands, now.operands, [](Scalar a, Scalar b) {
           return !contradicts(a, b);
         });
}

std::optional<Divergence> findDivergence(const Run &before, const Run &after) {
  if (after.end == Run::End::Trapped)
    return Divergence{nullptr, nullptr, after.actions.size()};
  // The events share one history.
  std::map<std::pair<StringRef, int64_t>,
           std::array<std::vector<const Action *>, 2>>
      histories;
  for (auto [side, run] : llvm::enumerate(std::array{&before, &after}))
    for (const Action &action : run->actions)
      histories[action.buffer
                    ? std::pair(StringRef(run->buffers[*action.buffer].name),
                                action.position)
                    : std::pair(StringRef(), int64_t(0))][side]
          .push_back(&action);
  auto isSame = [&](const Action *expected, const Action *actual) {
    return isSameAction(before, *expected, after, *actual);
  };
  std::optional<Divergence> first;
  for (const auto &[cell, sides] : histories) {
    const auto &[olds, nows] = sides;
    // A correct transformation may add or drop stores that are overwritten.
    if (!cell.first.empty() && !olds.empty() && !nows.empty() &&
        isSame(olds.back(), nows.back()))
      continue;
    auto [old, now] = std::mismatch(olds.begin(), olds.end(), nows.begin(),
                                    nows.end(), isSame);
    Divergence own{old == olds.end() ? nullptr : *old,
                   now == nows.end() ? nullptr : *now, SIZE_MAX};
    if (own.expected)
      own.time = own.expected - before.actions.data();
    if (own.actual)
      own.time = std::min<size_t>(own.time, own.actual - after.actions.data());
    if (own.time != SIZE_MAX && (!first || own.time < first->time))
      first = own;
  }
  return first;
}

std::string inIteration(const Iteration &iteration) {
  auto spell = [](int64_t value) { return std::to_string(value); };
  return iteration.empty()
             ? ""
             : " in iteration (" +
                   llvm::join(llvm::map_range(iteration, spell), ", ") + ")";
}

std::string describeAction(const Run &run, const Action &action) {
  if (!action.buffer)
    return "reaches " + describeEvent(action.op) +
           inIteration(action.iteration);
  const Storage &buffer = run.buffers[*action.buffer];
  return "stores " + toString(action.value, buffer.elementType) + " to " +
         buffer.nameCell(action.position) + inIteration(action.iteration);
}

std::vector<int64_t> toVector(const Iteration &iteration) {
  return {iteration.begin(), iteration.end()};
}

Parting describeParting(const Run &before, const Run &after,
                        const Divergence &divergence) {
  const Action *expected = divergence.expected, *actual = divergence.actual;
  if (!expected && !actual)
    return {"the transformed code " + after.cause +
                inIteration(after.iteration),
            std::nullopt, toVector(after.iteration)};
  if (!expected)
    return {"only the transformed code " + describeAction(after, *actual),
            std::nullopt, toVector(actual->iteration)};
  if (!actual)
    return {"only the original " + describeAction(before, *expected),
            toVector(expected->iteration), std::nullopt};
  bool isSameEvent = !actual->buffer &&
                     describeEvent(expected->op) == describeEvent(actual->op);
  return {"the original " + describeAction(before, *expected) +
              "; the transformed code " + describeAction(after, *actual) +
              (isSameEvent ? " with other data" : ""),
          toVector(expected->iteration), toVector(actual->iteration)};
}

Culprit describeCulprit(const Decision &decision) {
  std::string name = quoteName(decision.op), what;
  switch (decision.kind) {
  case Decision::Kind::Branch:
    what = "the condition of " + name + " is " +
           (decision.holds ? "true" : "false");
    break;
  case Decision::Kind::Start:
    what = "the lower bound of " + name + " keeps the body from running";
    break;
  case Decision::Kind::Iteration:
    what = "the bounds of " + name + " let the body run";
    break;
  case Decision::Kind::End:
    what = "the upper bound of " + name + " keeps the body from running";
    break;
  }
  return {what + inIteration(decision.iteration), decision.op->getLoc(),
          toVector(decision.iteration)};
}

} // namespace

void validate::diagnose(FunctionOpInterface before, FunctionOpInterface after,
                        const Inputs &inputs, const ValidationOptions &options,
                        Counterexample &example) {
  RunOptions how = getRunOptions(before, after, options.followCalls);
  how.isTraced = true;
  uint64_t steps = options.maxSteps;
  Run old = interpret(before, inputs, how, steps),
      now = interpret(after, inputs, how.forTransformed(), steps);
  if (compareRuns(old, now).outcome != RunComparison::Outcome::Different)
    return;
  std::optional<Divergence> divergence = findDivergence(old, now);
  if (!divergence)
    return;
  example.parting = describeParting(old, now, *divergence);

  // Of equally good ones the latest is taken, which is the innermost.
  auto suspects = llvm::to_vector(llvm::seq(now.decisions.size()));
  llvm::sort(suspects, [&](size_t a, size_t b) {
    auto getDistance = [&](size_t number) {
      return llvm::AbsoluteDifference(now.decisions[number].actionsBefore,
                                      divergence->time);
    };
    return std::pair(getDistance(a), b) < std::pair(getDistance(b), a);
  });
  steps = options.maxSteps / 2;
  size_t latest = divergence->time;
  for (size_t number : ArrayRef(suspects).take_front(kMaxExperiments)) {
    how.reversed = number;
    uint64_t allowance = steps / 2;
    steps -= allowance;
    Run other = interpret(after, inputs, how.forTransformed(), allowance);
    steps += allowance;
    if (!other.isDefined())
      continue;
    if (compareRuns(old, other).outcome == RunComparison::Outcome::Same) {
      example.culprit = describeCulprit(now.decisions[number]);
      return;
    }
    if (std::optional<Divergence> next = findDivergence(old, other);
        next && next->time > latest) {
      latest = next->time;
      example.culprit = describeCulprit(now.decisions[number]);
    }
  }
}
