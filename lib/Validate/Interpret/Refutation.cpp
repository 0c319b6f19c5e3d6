#include "Validate/Interpret/Refutation.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <set>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;
using Outcome = RunComparison::Outcome;

static RunComparison differ(std::string detail, Operation *before,
                            Operation *after) {
  return {Outcome::Different, std::move(detail), before, after};
}

static std::string describe(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return "the return";
  if (auto call = dyn_cast<CallOpInterface>(op))
    return "a call of @" + cast<SymbolRefAttr>(call.getCallableForCallee())
                               .getLeafReference()
                               .str();
  return "'" + op->getName().getStringRef().str() + "'";
}

// Both lists end with the return, so a missing event shows as a different one.
static RunComparison compareEvents(const Run &before, const Run &after) {
  unsigned number = 0;
  for (const auto &[expected, actual] :
       llvm::zip(before.events, after.events)) {
    std::string what = describe(expected.op);
    ++number;
    if (what != describe(actual.op) ||
        expected.op->getOperandTypes() != actual.op->getOperandTypes())
      return differ(llvm::formatv("effect {0} is {1} instead of {2}", number,
                                  describe(actual.op), what),
                    expected.op, actual.op);
    if (contradicts(expected.sharedMemory, actual.sharedMemory))
      return differ(
          llvm::formatv("memory differs at {0} (effect {1})", what, number),
          expected.op, actual.op);
    for (auto [index, type] : llvm::enumerate(expected.op->getOperandTypes())) {
      Scalar wanted = expected.operands[index], got = actual.operands[index];
      if (!contradicts(wanted, got))
        continue;
      std::string how = isa<BaseMemRefType>(type)
                            ? "holds other data"
                            : "is " + toString(got, type) + " instead of " +
                                  toString(wanted, type);
      return differ(llvm::formatv("operand {0} of {1} (effect {2}) {3}", index,
                                  what, number, how),
                    expected.op, actual.op);
    }
  }
  return {};
}

static std::string nameCell(const Storage &buffer, int64_t position) {
  SmallVector<std::string> subscripts(buffer.shape.size());
  for (size_t dim = subscripts.size(); dim-- > 0;) {
    int64_t size = dim == 0 ? 0 : buffer.shape[dim];
    subscripts[dim] = std::to_string(size ? position % size : position);
    position = size ? position / size : 0;
  }
  return buffer.name + "[" + llvm::join(subscripts, ", ") + "]";
}

static RunComparison compareBuffers(const Storage &before,
                                    const Storage &after) {
  if (!before.live)
    return {};
  if (!after.live)
    return differ(before.name + " is freed", nullptr, nullptr);
  std::set<int64_t> positions;
  for (const Storage *buffer : {&before, &after})
    for (const auto &entry : buffer->written)
      positions.insert(entry.first);
  for (int64_t position : positions) {
    Cell expected = before.read(position), actual = after.read(position);
    if (contradicts(expected.value, actual.value))
      return differ(nameCell(before, position) + " ends as " +
                        toString(actual.value, before.elementType) +
                        " instead of " +
                        toString(expected.value, before.elementType),
                    expected.writer, actual.writer);
  }
  return {};
}

static RunComparison compareMemory(const Run &before, const Run &after) {
  // A global that one side never names is untouched there.
  std::map<std::string, std::array<const Storage *, 2>> visible;
  for (auto [side, run] : llvm::enumerate(std::array{&before, &after}))
    for (const Storage &buffer : run->buffers)
      if (!buffer.name.empty())
        visible[buffer.name][side] = &buffer;
  for (const auto &[name, sides] : visible) {
    Storage untouched;
    if (!sides[0] || !sides[1]) {
      untouched = sides[0] ? *sides[0] : *sides[1];
      untouched.written.clear();
    }
    RunComparison result = compareBuffers(sides[0] ? *sides[0] : untouched,
                                          sides[1] ? *sides[1] : untouched);
    if (result.outcome != Outcome::Same)
      return result;
  }
  return {};
}

static RunComparison compareLeaks(const Run &before, const Run &after) {
  auto isLeft = [](const Storage &buffer) {
    return buffer.live && buffer.heapAllocation;
  };
  if (llvm::count_if(after.buffers, isLeft) <=
      llvm::count_if(before.buffers, isLeft))
    return {};
  return differ("a buffer is never freed", nullptr,
                llvm::find_if(after.buffers, isLeft)->heapAllocation);
}

RunComparison polyperfect::validate::compareRuns(FunctionOpInterface before,
                                                 FunctionOpInterface after,
                                                 const Inputs &inputs,
                                                 bool followCalls,
                                                 uint64_t &steps) {
  RunOptions options{after->getParentOp() ? after : before, followCalls};
  Run first = interpret(before, inputs, options, steps);
  if (first.end != Run::End::Returned)
    return {Outcome::Inconclusive, first.cause, first.stoppedAt, nullptr};
  Run second = interpret(after, inputs, options, steps);
  if (second.end == Run::End::Abandoned)
    return {Outcome::Inconclusive, second.cause, nullptr, second.stoppedAt};
  if (second.end == Run::End::Trapped)
    return differ("only the transformed code " + second.cause, nullptr,
                  second.stoppedAt);
  for (auto compare : {compareEvents, compareMemory, compareLeaks})
    if (RunComparison result = compare(first, second);
        result.outcome != Outcome::Same)
      return result;
  return {};
}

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

static Verdict makeRefutation(FunctionOpInterface before,
                              FunctionOpInterface after, const Inputs &inputs,
                              const RunComparison &difference) {
  Counterexample example;
  example.overlapping = inputs.overlapping;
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

std::optional<Verdict>
polyperfect::validate::refute(FunctionOpInterface before,
                              FunctionOpInterface after,
                              const std::map<unsigned, int64_t> &suspect,
                              const ValidationOptions &options) {
  constexpr unsigned kSuspectTrials = 4, kTrials = 64;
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
      inputs.dynamicExtent =
          std::max(inputs.dynamicExtent, value * (1 + (trial != 1)));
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
  for (Inputs &inputs : trials) {
    for (unsigned variant = 0; variant < 4; ++variant) {
      inputs.overlapping = variant % 2 == 1;
      inputs.meddling = variant >= 2;
      if ((inputs.overlapping && options.distinctArgs) ||
          (inputs.meddling && !hasEvents))
        continue;
      // One long trial must leave steps for the short ones after it.
      uint64_t allowance = stepsLeft - (stepsLeft / 4), steps = allowance;
      RunComparison result =
          compareRuns(before, after, inputs, options.followCalls, steps);
      stepsLeft -= allowance - steps;
      if (result.outcome == Outcome::Different)
        return makeRefutation(before, after, inputs, result);
    }
  }
  return std::nullopt;
}
