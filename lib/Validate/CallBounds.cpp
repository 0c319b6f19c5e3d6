#include "Validate/CallBounds.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Buffers.h"
#include "Validate/Lift/Intervals.h"
#include "Validate/Prove/Proof.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

/// Where a dimension of `shaped` comes from: a constant, the value that sizes
/// it, or a shaped value of which nothing more is known.
static OpFoldResult traceSize(Value shaped, unsigned dim) {
  Builder builder(shaped.getContext());
  for (;; shaped = getViewSource(shaped)) {
    auto type = cast<ShapedType>(shaped.getType());
    if (type.hasRank() && dim < type.getRank() && !type.isDynamicDim(dim))
      return builder.getIndexAttr(type.getDimSize(dim));
    Operation *op = shaped.getDefiningOp();
    if (isa_and_present<memref::CastOp>(op))
      continue;
    if (!type.hasRank() || dim >= type.getRank())
      return shaped;
    if (isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
      return op->getOperand(type.getDynamicDimIndex(dim));
    if (auto view = dyn_cast_if_present<memref::SubViewOp>(op))
      return view.getSizes()[type.getDynamicDimIndex(dim)];
    return shaped;
  }
}

static bool isSurelyWithin(OpFoldResult passed, const ArgumentBound &bound,
                           IntervalFinder &intervals) {
  auto value = dyn_cast<Value>(passed);
  if (value && !value.getType().isIntOrIndex())
    return false;
  llvm::ConstantRange interval =
      value ? intervals.find(value)
            : cast<IntegerAttr>(cast<Attribute>(passed)).getValue();
  return interval.getSignedMin().sge(bound.least) &&
         interval.getSignedMax().sle(bound.most);
}

Verdict polyperfect::checkCallBounds(ArrayRef<BoundedUse> uses,
                                     const ValidationOptions &options) try {
  Terms terms(options);
  IntervalFinder intervals(terms);
  std::vector<ArgumentBound> inherited;
  std::vector<CallBound> open;
  auto caller = uses.front().user->getParentOfType<FunctionOpInterface>();
  for (const auto &[user, isDirectCall, callee, bounds] : uses) {
    for (const ArgumentBound &bound : bounds) {
      Verdict unknown{Answer::Unknown,
                      "uses " + callee.str() + ", which is proved only if " +
                          toString(bound),
                      user->getLoc()};
      if (!isDirectCall || !caller)
        return unknown;
      Value operand =
          cast<CallOpInterface>(user).getArgOperands()[bound.position];
      OpFoldResult passed =
          bound.dimension ? traceSize(operand, *bound.dimension) : operand;
      if (isSurelyWithin(passed, bound, intervals))
        continue;
      auto value = dyn_cast<Value>(passed);
      bool isInteger = value && value.getType().isIntOrIndex();
      if (auto position = value ? getArgumentPosition(value) : std::nullopt)
        addBound(inherited,
                 {*position, isInteger ? std::nullopt : bound.dimension,
                  bound.least, bound.most});
      else if (isInteger)
        open.push_back({user, value, bound.least, bound.most, unknown.reason});
      else
        return unknown;
    }
  }
  Verdict verdict = open.empty() ? Verdict{Answer::Proved}
                                 : proveBounds(caller, open, options);
  if (verdict.answer == Answer::Proved)
    for (const ArgumentBound &bound : inherited)
      addBound(verdict.bounds, bound);
  return verdict;
} catch (const std::exception &error) {
  return blameValidator(error, uses.front().user->getLoc(), std::nullopt);
}
