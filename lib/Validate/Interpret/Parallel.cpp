// The iterations of a parallel loop run one after the other. Two that access
// one cell, which one of them writes, are a race in whatever order they run.
#include "Validate/Interpret/Execution.h"
#include "Validate/Lift/Reductions.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

SmallVector<Interpreter::Range> Interpreter::getRanges(Operation *op) {
  SmallVector<Range> ranges;
  if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    for (auto [dim, step] : llvm::enumerate(loop.getSteps())) {
      Integers lower =
          apply(loop.getLowerBoundMap(dim), loop.getLowerBoundsOperands());
      Integers upper =
          apply(loop.getUpperBoundMap(dim), loop.getUpperBoundsOperands());
      if (lower.empty() || upper.empty())
        abandon("a loop lacks a bound");
      ranges.push_back(
          {*llvm::max_element(lower), *llvm::min_element(upper), step});
    }
    return ranges;
  }
  auto loop = cast<LoopLikeOpInterface>(op);
  Integers lower = getIntegers(*loop.getLoopLowerBounds()),
           upper = getIntegers(*loop.getLoopUpperBounds()),
           steps = getIntegers(*loop.getLoopSteps());
  for (auto [from, to, step] : llvm::zip(lower, upper, steps))
    ranges.push_back({from, to, step});
  return ranges;
}

Scalars Interpreter::runParallel(Operation *loop) {
  if (isa<scf::ForallOp>(loop) && loop->getNumResults() != 0)
    abandon("a parallel loop shares a tensor");
  SmallVector<Range> ranges = getRanges(loop);
  Integers trips;
  int64_t total = 1;
  for (auto [lower, upper, step] : ranges) {
    std::optional<int64_t> length =
        llvm::checkedSub(std::max(lower, upper), lower);
    if (step <= 0)
      abandon("a step is not positive");
    if (!length || !llvm::checkedAdd(upper, step) ||
        !llvm::isIntN(indexWidth, upper + step) ||
        llvm::MulOverflow(
            total, trips.emplace_back(llvm::divideCeilSigned(*length, step)),
            total))
      abandon("index arithmetic overflows");
  }

  Region &body = loop->getRegion(0);
  std::vector<Reduction> reductions;
  Scalars results;
  if (auto parallel = dyn_cast<scf::ParallelOp>(loop)) {
    results = get(parallel.getInitVals());
  } else if (isa<affine::AffineParallelOp>(loop)) {
    std::optional<std::vector<Reduction>> known = getReductions(loop);
    if (!known)
      abandon("a reduction is not understood");
    reductions = std::move(*known);
    for (const Reduction &reduction : reductions)
      results.push_back(compute(reduction.getIdentity(), {}));
  }

  Iteration outer = run.iteration;
  parallels.emplace_back().loop = loop;
  for (int64_t count = 0; count < total; ++count) {
    charge(1);
    int64_t rest =
        options.isTransformed && inputs.backwards ? total - 1 - count : count;
    Scalars counters(ranges.size());
    for (size_t dim = ranges.size(); dim-- > 0; rest /= trips[dim])
      counters[dim] = Scalar::known(ranges[dim].lower +
                                    (rest % trips[dim] * ranges[dim].step));
    run.iteration = outer;
    for (Scalar counter : counters)
      run.iteration.push_back(counter.bits);
    parallels.back().iterations.push_back(run.iteration);
    Scalars terms = runRegion(body, counters);
    for (auto [position, result] : llvm::enumerate(results)) {
      Scalars pair = {result, terms[position]};
      Region *combiner = reductions.empty()
                             ? &body.front().back().getRegion(position)
                             : nullptr;
      result = combiner ? runRegion(*combiner, pair).front()
                        : compute(reductions[position].getCombiner(), pair);
      if (!options.isTransformed &&
          (combiner ? !isExactReduction(*combiner)
                    : !reductions[position].isExact()))
        result = Scalar();
    }
  }
  parallels.pop_back();
  run.iteration = outer;
  return results;
}

void Interpreter::checkForRace(Operation *op, size_t buffer, int64_t position,
                               bool writes) {
  for (Parallel &parallel : parallels) {
    size_t own = parallel.iterations.size() - 1;
    std::pair cell(buffer, position);
    for (bool otherWrites : {true, false}) {
      const auto &others = otherWrites ? parallel.writers : parallel.readers;
      auto other = others.find(cell);
      if (!(writes || otherWrites) || other == others.end() ||
          other->second == own)
        continue;
      const Iteration &first = parallel.iterations[other->second],
                      &second = parallel.iterations[own];
      const Storage &storage = run.buffers[buffer];
      run.race = {{first.begin(), first.end()}, {second.begin(), second.end()}};
      run.stoppedAt = op;
      run.cause = llvm::formatv(
          "a race in '{0}': iteration ({1:$[, ]}) {2} {3}, and iteration "
          "({4:$[, ]}) {5} it",
          parallel.loop->getName(),
          llvm::make_range(first.begin(), first.end()),
          otherWrites ? "writes" : "reads",
          storage.name.empty() ? "a cell of a local buffer"
                               : storage.nameCell(position),
          llvm::make_range(second.begin(), second.end()),
          writes ? "writes" : "reads");
      trap("has a race");
    }
    (writes ? parallel.writers : parallel.readers).try_emplace(cell, own);
  }
}
