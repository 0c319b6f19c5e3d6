#include "Targets/Hls/C/Steps.h"

#include "Model/LoopTree.h"
#include "polyhedral/Analysis/Ranges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace polyperfect::hls {

/// The most that all steps of one iteration may add up to.
static constexpr int64_t kMaxDrift = 32;

DenseMap<Value, poly::Interval>
findSteppedValues(Operation *loop, ValueRange inits, ValueRange arguments,
                  function_ref<poly::Interval(Value)> rangeOf) {
  DenseMap<Value, poly::Interval> ranges;
  Block &body = getLoopBody(loop);
  auto asWhile = dyn_cast<scf::WhileOp>(loop);
  for (Value argument : arguments) {
    if (!argument.getType().isIndex())
      continue;
    // It is one of `starts` plus some runs of the additions that lead to it.
    std::optional<poly::Interval> starts;
    poly::Interval drift{0, 0};
    llvm::SmallSetVector<Value, 16> sources;
    sources.insert(argument);
    for (size_t k = 0; k < sources.size() && k < 256; ++k) {
      Value value = sources[k];
      Operation *op = value.getDefiningOp();
      auto own = dyn_cast<BlockArgument>(value);
      APInt number;
      std::optional<poly::Interval> start;
      if (size_t position = llvm::find(arguments, value) - arguments.begin();
          position < arguments.size()) {
        start = rangeOf(inits[position]);
        sources.insert(body.getTerminator()->getOperand(position));
      } else if (asWhile && own && own.getOwner() == &body) {
        sources.insert(asWhile.getConditionOp().getArgs()[own.getArgNumber()]);
      } else if (isa_and_present<arith::SelectOp>(op)) {
        sources.insert(op->operand_begin() + 1, op->operand_end());
      } else if (isa_and_present<scf::IfOp>(op) && loop->isAncestor(op)) {
        for (Region &side : op->getRegions())
          sources.insert(side.front().getTerminator()->getOperand(
              cast<OpResult>(value).getResultNumber()));
      } else if (isa_and_present<arith::AddIOp>(op) && loop->isAncestor(op) &&
                 matchPattern(op->getOperand(1), m_ConstantInt(&number))) {
        int64_t step = number.getSExtValue();
        drift = drift + (poly::Interval{step, step} | poly::Interval{0, 0});
        sources.insert(op->getOperand(0));
      } else if (matchPattern(value, m_ConstantInt(&number))) {
        start = {number.getSExtValue(), number.getSExtValue()};
      } else {
        start = rangeOf(value);
      }
      if (start)
        starts = starts ? *starts | *start : *start;
    }
    if (sources.size() <= 256 &&
        poly::Interval{-kMaxDrift, kMaxDrift}.contains(drift))
      ranges[argument] = *starts + drift * poly::kMaxIterations;
  }
  return ranges;
}

} // namespace polyperfect::hls
