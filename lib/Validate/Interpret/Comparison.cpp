#include "Validate/Interpret/Comparison.h"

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

static RunComparison differInFreeing(std::string detail, Operation *after) {
  RunComparison result = differ(std::move(detail), nullptr, after);
  result.isAboutFreeing = true;
  return result;
}

std::string validate::describeEvent(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return "the return";
  if (auto call = dyn_cast<CallOpInterface>(op))
    return "a call of @" + cast<SymbolRefAttr>(call.getCallableForCallee())
                               .getLeafReference()
                               .str();
  return "'" + op->getName().getStringRef().str() + "'";
}

// Both lists end with the return or an exit, so a missing event shows as a
// different one.
static RunComparison compareEvents(const Run &before, const Run &after) {
  unsigned number = 0;
  for (const auto &[expected, actual] :
       llvm::zip(before.events, after.events)) {
    std::string what = describeEvent(expected.op);
    ++number;
    if (what != describeEvent(actual.op) ||
        expected.op->getOperandTypes() != actual.op->getOperandTypes())
      return differ(llvm::formatv("effect {0} is {1} instead of {2}", number,
                                  describeEvent(actual.op), what),
                    expected.op, actual.op);
    if (contradicts(expected.sharedMemory, actual.sharedMemory))
      return differ(
          llvm::formatv("memory differs at {0} (effect {1})", what, number),
          expected.op, actual.op);
    for (auto [index, type] : llvm::enumerate(expected.op->getOperandTypes())) {
      Scalar wanted = expected.operands[index], got = actual.operands[index];
      if (!contradicts(wanted, got))
        continue;
      std::string how = isa<ShapedType>(type)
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

static RunComparison compareBuffers(const Storage &before,
                                    const Storage &after) {
  if (!before.live)
    return {};
  if (!after.live)
    return differInFreeing(before.name + " is freed", nullptr);
  std::set<int64_t> positions;
  for (const Storage *buffer : {&before, &after})
    for (const auto &entry : buffer->written)
      positions.insert(entry.first);
  for (int64_t position : positions) {
    Cell expected = before.read(position), actual = after.read(position);
    if (contradicts(expected.value, actual.value))
      return {Outcome::Different,
              before.nameCell(position) + " ends as " +
                  toString(actual.value, before.elementType) + " instead of " +
                  toString(expected.value, before.elementType),
              expected.writer, actual.writer, std::pair(before.name, position)};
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
  return differInFreeing("a buffer is never freed",
                         llvm::find_if(after.buffers, isLeft)->heapAllocation);
}

RunComparison validate::compareRuns(const Run &before, const Run &after) {
  if (!before.isDefined())
    return {Outcome::Inconclusive, before.cause, before.stoppedAt, nullptr};
  if (before.doubt)
    return {Outcome::Inconclusive, "an operation may be undefined",
            before.doubt, nullptr};
  if (after.end == Run::End::Abandoned)
    return {Outcome::Inconclusive, after.cause, nullptr, after.stoppedAt};
  if (after.race) {
    RunComparison result = differ(after.cause, nullptr, after.stoppedAt);
    result.race = after.race;
    return result;
  }
  if (after.end == Run::End::Trapped)
    return differ("only the transformed code " + after.cause, nullptr,
                  after.stoppedAt);
  // Once the program has ended, nobody looks at its memory.
  for (auto compare : {compareEvents, compareMemory, compareLeaks})
    if (RunComparison result = compare(before, after);
        result.outcome != Outcome::Same || before.end == Run::End::Exited)
      return result;
  return {};
}

RunOptions validate::getRunOptions(FunctionOpInterface before,
                                   FunctionOpInterface after,
                                   bool followCalls) {
  return {after->getParentOp() ? after : before, followCalls};
}

RunComparison validate::compareRuns(FunctionOpInterface before,
                                    FunctionOpInterface after,
                                    const Inputs &inputs, bool followCalls,
                                    uint64_t &steps) {
  RunOptions options = getRunOptions(before, after, followCalls);
  Run first = interpret(before, inputs, options, steps);
  return compareRuns(
      first, first.isDefined()
                 ? interpret(after, inputs, options.forTransformed(), steps)
                 : Run());
}
