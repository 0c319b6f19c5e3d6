#include "Validate/Interpret/Refutation.h"

#include "Validate/Interpret/Diagnosis.h"
#include "Validate/Lift/Buffers.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Reductions.h"
#include "Validate/Lift/Sizes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <array>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// The inputs of one trial. The first trials give all integers one size, and
/// the later ones mix sizes, negative ones included.
static Inputs makeTrial(unsigned trial, ArrayRef<unsigned> integerArguments) {
  constexpr std::array<int64_t, 8> kEqual = {2, 3, 0, 1, 4, 5, 7, -1};
  constexpr std::array<int64_t, 16> kMixed = {-2, -1, 0, 0, 1, 1, 2,  2,
                                              3,  3,  4, 5, 6, 8, 11, 17};
  Inputs inputs;
  inputs.seed = trial % 4 == 3 ? 2 * trial : (2 * trial) + 1;
  int64_t largest = 0;
  for (unsigned position : integerArguments) {
    int64_t size = trial < kEqual.size()
                       ? kEqual[trial]
                       : kMixed[mix(trial, position) % kMixed.size()];
    inputs.integers[position] = size;
    largest = std::max(largest, size);
  }
  // Tight buffers show a read past their end, and suit sizes from memref.dim.
  if (trial % 3 == 1)
    inputs.dynamicExtent = integerArguments.empty() ? trial / 3 % 8 : largest;
  return inputs;
}

static bool deniesEverywhere(Operation *function) {
  return !function
              ->walk<WalkOrder::PreOrder>([](LoopLikeOpInterface loop) {
                return deniesPromise(loop) ? WalkResult::skip()
                                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// The memref arguments to leave out, so that all others may overlap.
static std::vector<unsigned> findSeparate(FunctionOpInterface function,
                                          ValidationOptions options) {
  // A difference in a nest that has the promise would be no fault.
  if (holdsDenial(function) && deniesEverywhere(function))
    options.distinctArgs = false;
  std::vector<unsigned> separate;
  SmallVector<BlockArgument> sharing;
  auto memrefs =
      llvm::make_filter_range(function.getArguments(), [](Value argument) {
        return isa<MemRefType>(argument.getType());
      });
  for (BlockArgument argument : memrefs) {
    auto isAlike = [&](BlockArgument other) {
      return other != argument &&
             getElementTypeOrSelf(other) == getElementTypeOrSelf(argument);
    };
    auto mayOverlap = [&](BlockArgument other) {
      // Two streams keep their order, but need not be one buffer for that.
      Buffer own = traceBuffer(argument);
      own.mayBeStream = false;
      return isAlike(other) &&
             mayShareStorage(own, traceBuffer(other), options);
    };
    if (llvm::any_of(memrefs, mayOverlap) &&
        llvm::count_if(sharing, mayOverlap) == llvm::count_if(sharing, isAlike))
      sharing.push_back(argument);
    else
      separate.push_back(argument.getArgNumber());
  }
  return separate;
}

/// Lowers `size` to the least magnitude for which `differs`, as far as trying
/// the small ones and then bisecting can tell.
static bool shrinkSize(int64_t &size, function_ref<bool()> differs) {
  constexpr uint64_t kSmall = 8;
  const int64_t original = size;
  int64_t best = size;
  uint64_t low = 0, high = size < 0 ? -uint64_t(size) : uint64_t(size);
  while (low < high) {
    uint64_t magnitude = low <= kSmall ? low : low + ((high - low) / 2);
    size = static_cast<int64_t>(magnitude) * (original < 0 ? -1 : 1);
    if (differs()) {
      best = size;
      high = magnitude;
    } else {
      low = magnitude + 1;
    }
  }
  size = best;
  return best != original;
}

/// `differs` tells whether `inputs`, as they are then, still show a difference.
static void shrinkInputs(Inputs &inputs, function_ref<bool()> differs) {
  for (bool *flag : {&inputs.meddling, &inputs.overlapping, &inputs.backwards})
    if (std::exchange(*flag, false))
      *flag = !differs();
  // Sizes that must be equal can only shrink together.
  auto shrinkEqual = [&](int64_t size) {
    SmallVector<int64_t *> equal;
    for (auto &entry : inputs.integers)
      if (entry.second == size)
        equal.push_back(&entry.second);
    auto assign = [&] {
      for (int64_t *each : equal)
        *each = size;
    };
    bool hasShrunk = equal.size() > 1 && shrinkSize(size, [&] {
                       assign();
                       return differs();
                     });
    assign();
    return hasShrunk;
  };
  for (bool hasShrunk = true; std::exchange(hasShrunk, false);)
    for (auto &entry : inputs.integers)
      hasShrunk |=
          shrinkEqual(entry.second) || shrinkSize(entry.second, differs);
  shrinkSize(inputs.dynamicExtent, differs);
}

static Verdict makeRefutation(FunctionOpInterface before,
                              FunctionOpInterface after, Inputs inputs,
                              RunComparison difference,
                              const SizeFilter &filter,
                              const ValidationOptions &options) {
  uint64_t steps = options.maxSteps / 2;
  shrinkInputs(inputs, [&] {
    if (!filter.contains(inputs.integers))
      return false;
    RunComparison result =
        compareRuns(before, after, inputs, options.followCalls, steps);
    if (result.outcome != RunComparison::Outcome::Different)
      return false;
    difference = std::move(result);
    return true;
  });
  Counterexample example;
  example.seed = inputs.seed;
  example.race = difference.race;
  example.backwards = inputs.backwards;
  if (!example.race)
    diagnose(before, after, inputs, options, example);
  example.overlapping = inputs.overlapping;
  example.separate = inputs.separate;
  example.meddling = inputs.meddling;
  for (BlockArgument argument : before.getArguments()) {
    Type type = argument.getType();
    if (auto given = inputs.integers.find(argument.getArgNumber());
        given != inputs.integers.end())
      example.arguments.emplace_back(given->first,
                                     makeScalar(type, given->second).bits);
    if (auto memref = dyn_cast<MemRefType>(type);
        memref && !memref.hasStaticShape())
      example.dynamicExtent = inputs.dynamicExtent;
  }
  auto locate = [](Operation *op, Operation *function) {
    return (op ? op : function)->getLoc();
  };
  return {Answer::Refuted, difference.detail,
          locate(difference.beforeOp, before),
          locate(difference.afterOp, after), example};
}

/// The first trial within `filter` on which the two differ.
static std::optional<std::pair<Inputs, RunComparison>>
findDifference(FunctionOpInterface before, FunctionOpInterface after,
               const std::map<unsigned, int64_t> &suspect,
               const SizeFilter &filter, const ValidationOptions &options) {
  constexpr unsigned kSuspectTrials = 4, kTrials = 64;
  constexpr int64_t kMaxSuspectExtent = int64_t(1) << 20;
  SmallVector<unsigned> integerArguments;
  for (auto [old, now] : llvm::zip(before.getArguments(), after.getArguments()))
    if (old.getType().isIntOrIndex() && !(old.use_empty() && now.use_empty()))
      integerArguments.push_back(old.getArgNumber());

  std::vector<Inputs> trials;
  for (unsigned trial = 0; !suspect.empty() && trial < kSuspectTrials;
       ++trial) {
    Inputs &inputs = trials.emplace_back(makeTrial(trial, integerArguments));
    for (auto [position, value] : suspect) {
      inputs.integers[position] = value;
      if (value < kMaxSuspectExtent)
        inputs.dynamicExtent =
            std::max(inputs.dynamicExtent,
                     std::max<int64_t>(value, 0) * (trial != 1 ? 2 : 1));
    }
  }
  for (unsigned trial = 0; trial < kTrials; ++trial)
    trials.push_back(makeTrial(trial, integerArguments));

  bool hasEvents = before
                       ->walk([](Operation *op) {
                         return isa<CallOpInterface>(op) || !op->isRegistered()
                                    ? WalkResult::interrupt()
                                    : WalkResult::advance();
                       })
                       .wasInterrupted();
  uint64_t stepsLeft = options.maxSteps;
  std::vector<unsigned> separate = findSeparate(before, options);
  bool mayOverlap =
      separate.size() <
      size_t(llvm::count_if(before.getFunctionBody().getArgumentTypes(),
                            llvm::IsaPred<MemRefType>));
  bool hasParallelLoops = after
                              ->walk([](Operation *op) {
                                return isParallelLoop(op)
                                           ? WalkResult::interrupt()
                                           : WalkResult::advance();
                              })
                              .wasInterrupted();
  for (auto [number, inputs] : llvm::enumerate(trials)) {
    std::map<unsigned, int64_t> wanted = inputs.integers;
    if (stepsLeft == 0 || !filter.moveInside(inputs.integers))
      break;
    for (auto [position, value] : inputs.integers)
      if (value != wanted[position] && value > 0 && value < kMaxSuspectExtent)
        inputs.dynamicExtent =
            std::max(inputs.dynamicExtent, value * (number % 3 == 1 ? 1 : 2));
    inputs.backwards = hasParallelLoops && number % 2 == 1;
    inputs.separate = separate;
    for (unsigned variant = 0; variant < 4; ++variant) {
      inputs.overlapping = variant % 2 == 1;
      inputs.meddling = variant >= 2;
      if ((inputs.overlapping && !mayOverlap) ||
          (inputs.meddling && !hasEvents))
        continue;
      // One long trial must leave steps for the short ones after it.
      uint64_t allowance = stepsLeft - (stepsLeft / 4), steps = allowance;
      RunComparison result =
          compareRuns(before, after, inputs, options.followCalls, steps);
      stepsLeft -= allowance - steps;
      if (result.outcome == RunComparison::Outcome::Different)
        return std::pair(inputs, result);
    }
  }
  return std::nullopt;
}

std::optional<Verdict>
validate::refute(FunctionOpInterface before, FunctionOpInterface after,
                 const std::map<unsigned, int64_t> &suspect,
                 const ValidationOptions &options) {
  SizeFilter filter(options.sizes, before, getWidthOfIndex(after),
                    options.maxOperations);
  auto found = findDifference(before, after, suspect, filter, options);
  if (!found)
    return std::nullopt;
  return makeRefutation(before, after, found->first, found->second, filter,
                        options);
}

bool validate::isRefutable(FunctionOpInterface before,
                           FunctionOpInterface after,
                           const ValidationOptions &options) {
  SizeFilter filter(options.sizes, before, getWidthOfIndex(after),
                    options.maxOperations);
  return findDifference(before, after, {}, filter, options).has_value();
}
