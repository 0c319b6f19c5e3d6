#include "Cost/HostSamples.h"

#include "Analysis/Effects.h"
#include "Build/Branches.h"
#include "Build/Kernels.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;

static constexpr size_t kMaxRuns = 144, kMaxRunsPerLoop = 12;
/// A longer computation counts as data.
static constexpr unsigned kMaxFoldedDepth = 64;

/// Null if `value` is a counter, an argument or read from memory.
static Operation *getFoldableSource(Value value) {
  Operation *op = value.getDefiningOp();
  return op && op->getNumRegions() == 0 && op->getNumResults() == 1 &&
                 value.getType().isIntOrIndex() && isMemoryEffectFree(op)
             ? op
             : nullptr;
}

static IntegerAttr makeSize(Value value, int64_t size) {
  Type type = value.getType();
  return type.isIndex() ||
                 (type.isInteger() && type.getIntOrFloatBitWidth() >= 8)
             ? IntegerAttr::get(
                   type, type.isIndex()
                             ? size
                             : std::min(size, llvm::maxIntN(std::min(
                                                  type.getIntOrFloatBitWidth(),
                                                  64U))))
             : nullptr;
}

/// The values of one run. What it finds stays in no sample, since the code may
/// be a trial that goes away.
class HostSamples::Evaluator {
public:
  /// An integer that is not known has the value `guess`, if there is one.
  Evaluator(const Run &run, std::optional<int64_t> guess)
      : known(run.values), guess(guess) {}

  Attribute evaluate(Value value, unsigned depth = 0) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    Attribute result = depth < kMaxFoldedDepth ? fold(value, depth) : nullptr;
    if (!result && guess)
      result = makeSize(value, *guess);
    return known[value] = result;
  }

  /// Empty if one of them is not known.
  SmallVector<int64_t> evaluate(AffineMap map, ValueRange operands) {
    SmallVector<Attribute> folded;
    SmallVector<int64_t> results;
    if (succeeded(map.constantFold(evaluateAll(operands, 0), folded)))
      for (Attribute result : folded)
        results.push_back(cast<IntegerAttr>(result).getInt());
    return results;
  }

  struct Range {
    double first, step, count;
  };

  Range evaluateRange(Operation *op) {
    auto toNumber = [&](Value value) {
      auto number = dyn_cast_if_present<IntegerAttr>(evaluate(value));
      return number ? number.getValue().signedRoundToDouble() : 1.0;
    };
    double first = 0, end = double(guess.value_or(0)), step = 1;
    if (auto loop = dyn_cast<AffineForOp>(op)) {
      auto starts =
          evaluate(loop.getLowerBoundMap(), loop.getLowerBoundOperands());
      auto ends =
          evaluate(loop.getUpperBoundMap(), loop.getUpperBoundOperands());
      if (!starts.empty() && !ends.empty()) {
        first = double(*llvm::max_element(starts));
        end = double(*llvm::min_element(ends));
      }
      step = double(loop.getStepAsInt());
    } else if (auto other = dyn_cast<scf::ForOp>(op)) {
      first = toNumber(other.getLowerBound());
      end = toNumber(other.getUpperBound());
      step = std::max(toNumber(other.getStep()), 1.0);
    }
    return {first, step, std::max(std::ceil((end - first) / step), 0.0)};
  }

  std::optional<bool> evaluateTest(Operation *branch) {
    auto guard = dyn_cast<affine::AffineIfOp>(branch);
    if (!guard) {
      auto test =
          dyn_cast_if_present<IntegerAttr>(evaluate(branch->getOperand(0)));
      return test ? std::optional(!test.getValue().isZero()) : std::nullopt;
    }
    IntegerSet set = guard.getIntegerSet();
    SmallVector<int64_t> sums =
        evaluate(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                set.getConstraints(), set.getContext()),
                 guard->getOperands());
    if (sums.empty())
      return std::nullopt;
    for (auto [sum, isEquality] : llvm::zip(sums, set.getEqFlags()))
      if (sum < 0 || (isEquality && sum > 0))
        return false;
    return true;
  }

private:
  SmallVector<Attribute> evaluateAll(ValueRange values, unsigned depth) {
    return llvm::map_to_vector(
        values, [&](Value value) { return evaluate(value, depth); });
  }

  Attribute fold(Value value, unsigned depth) {
    Operation *owner = value.getParentRegion()->getParentOp();
    if (auto argument = dyn_cast<BlockArgument>(value);
        argument && isPendingKernel(owner))
      return evaluate(owner->getNextNode()->getOperand(argument.getArgNumber()),
                      depth + 1);
    Operation *op = getFoldableSource(value);
    Attribute constant;
    if (!op || matchPattern(value, m_Constant(&constant)))
      return dyn_cast_if_present<IntegerAttr>(constant);
    SmallVector<Attribute> operands = evaluateAll(op->getOperands(), depth + 1);
    // A folder may change its operation.
    OwningOpRef<Operation *> copy = op->clone();
    SmallVector<OpFoldResult> results;
    if (failed(copy.get()->fold(operands, results)) || results.empty())
      return nullptr;
    if (auto same = dyn_cast<Value>(results.front()))
      return same.getDefiningOp() == copy.get() ? nullptr
                                                : evaluate(same, depth + 1);
    return dyn_cast<IntegerAttr>(cast<Attribute>(results.front()));
  }

  decltype(Run::values) known;
  std::optional<int64_t> guess;
};

HostSamples::HostSamples(Operation *op, const poly::Machine &machine)
    : nominalSize(int64_t(machine.nominalSize)), runs(1) {
  SmallVector<Operation *> levels;
  op->walk<WalkOrder::PreOrder>(
      [&](LoopLikeOpInterface loop) { levels.push_back(loop); });
  auto addSizes = [&](ValueRange bound, int64_t size) {
    llvm::SmallSetVector<Value, 8> reached(bound.begin(), bound.end());
    for (size_t k = 0; k < reached.size(); ++k)
      if (Operation *source = getFoldableSource(reached[k]))
        reached.insert(source->operand_begin(), source->operand_end());
      else if (IntegerAttr guess = makeSize(reached[k], size))
        runs.front().values.try_emplace(reached[k], guess);
  };
  for (bool isEnd : {true, false})
    for (Operation *level : levels)
      if (auto loop = dyn_cast<AffineForOp>(level))
        addSizes(isEnd ? loop.getUpperBoundOperands()
                       : loop.getLowerBoundOperands(),
                 isEnd ? nominalSize : 0);
      else if (auto other = dyn_cast<scf::ForOp>(level))
        addSizes(isEnd ? other.getUpperBound() : other.getLowerBound(),
                 isEnd ? nominalSize : 0);
  for (Operation *level : levels)
    if (auto loop = dyn_cast<scf::ForOp>(level);
        loop && !getFoldableSource(loop.getStep()))
      runs.front().values.try_emplace(loop.getStep(),
                                      makeSize(loop.getStep(), 1));
}

HostSamples HostSamples::enter(Region &region) const {
  Operation *op = region.getParentOp();
  if (!isBranch(op) && !isa<AffineForOp, scf::ForOp>(op))
    return *this;
  HostSamples inside(nominalSize);
  for (Run run : runs) {
    if (isBranch(op)) {
      std::optional<bool> holds = Evaluator(run, std::nullopt).evaluateTest(op);
      run.weight /= holds ? 1 : 2;
      if (!holds || *holds == (region.getRegionNumber() == 0))
        inside.runs.push_back(std::move(run));
      continue;
    }
    // The midpoint rule.
    auto [first, step, count] = Evaluator(run, nominalSize).evaluateRange(op);
    double parts = std::min(
        count,
        double(std::clamp<size_t>(kMaxRuns / runs.size(), 1, kMaxRunsPerLoop)));
    Value counter = region.getArgument(0);
    for (unsigned part = 0; part < parts; ++part) {
      double value = first + step * std::floor((part + 0.5) * count / parts);
      Run &own = inside.runs.emplace_back(run);
      own.weight *= count / parts;
      own.values[counter] = IntegerAttr::get(
          counter.getType(),
          APInt(64, int64_t(std::clamp(value, -0x1p62, 0x1p62)),
                /*isSigned=*/true)
              .sextOrTrunc(counter.getType().isIndex()
                               ? 64
                               : counter.getType().getIntOrFloatBitWidth()));
    }
  }
  return inside;
}

double HostSamples::countRuns() const { return countIterations({}); }

double HostSamples::countIterations(ArrayRef<AffineForOp> band) const {
  double total = 0;
  for (const Run &run : runs) {
    Evaluator evaluator(run, nominalSize);
    double own = run.weight;
    for (AffineForOp loop : band)
      own *= evaluator.evaluateRange(loop).count;
    total += own;
  }
  return total;
}
