#include "Validate/Normalize/Normalize.h"

#include "Validate/Lift/Behaviour.h"
#include "Validate/Lift/Collectives.h"
#include "Validate/Lift/Marks.h"
#include "Validate/Lift/Reductions.h"
#include "Validate/Normalize/Nests.h"
#include "Validate/Normalize/Rewrites.h"

#include "Validate/Lift/Buffers.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::validate;

void validate::loadDialects(MLIRContext *context) {
  context->loadDialect<affine::AffineDialect, arith::ArithDialect,
                       memref::MemRefDialect, scf::SCFDialect, ub::UBDialect>();
}

namespace {
enum class Change : uint8_t {
  None,
  /// The functions themselves will most likely do.
  Slight,
  Deep,
};
} // namespace

/// Turns `spelling` into copies.
static Change normalize(Spelling &spelling, ValidationOptions options,
                        bool dropsMasks) {
  unsigned indexWidth = getWidthOfIndex(spelling.after);
  bool isSlight = false, isDeep = false, fixesOrder = false;
  // The original may be detached, and then has the other's symbols.
  Operation *module = nullptr;
  options.distinctArgs &= !holdsDenial(spelling.before);
  for (Side side : {Side::After, Side::Before}) {
    FunctionOpInterface &function =
        side == Side::After ? spelling.after : spelling.before;
    if (function->getParentOp())
      module = function->getParentOp();
    Operation *copy = *spelling.copies.emplace_back(function->clone());
    function = cast<FunctionOpInterface>(copy);
    isDeep |= options.followCalls && module &&
              module->hasTrait<OpTrait::SymbolTable>() &&
              inlineCalls(copy, module, side, options);
    isSlight |= foldConstants(copy, indexWidth);
    isSlight |= countWhileLoops(copy);
    isDeep |= serializeLoops(copy, side, fixesOrder);
    // A loop that the transformed code keeps can only match itself.
    fixesOrder = collectOps(copy, isParallelLoop).empty();
    isDeep |= rerollCopies(copy, side);
    isDeep |= splitLanes(copy, dropsMasks && side == Side::After);
    isDeep |= indexWidth == 64 && splitCoalescedLoops(copy, side);
    isSlight |= branchOnAssertions(copy);
  }
  if (isDeep)
    return Change::Deep;
  return isSlight ? Change::Slight : Change::None;
}

std::vector<Spelling>
validate::findSpellings(FunctionOpInterface before, FunctionOpInterface after,
                        const ValidationOptions &options) {
  std::vector<Spelling> spellings;
  spellings.push_back({before, after});
  // The copies keep what one thread does, and not how threads meet.
  if (!after->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
      Collectives(before, options.followCalls).isRunByGroup() ||
      Collectives(after, options.followCalls).isRunByGroup())
    return spellings;

  Spelling normal{before, after};
  Change change = normalize(normal, options, /*dropsMasks=*/false);
  if (change == Change::None)
    return spellings;
  bool hasMasks = holdsMark(normal.after, Mark::Masked);
  spellings.insert(change == Change::Deep ? spellings.begin() : spellings.end(),
                   std::move(normal));
  // If no lane can leave its memref, the masks make no difference.
  if (hasMasks)
    normalize(*spellings.insert(spellings.begin(),
                                {before, after, /*isLongShot=*/true}),
              options, /*dropsMasks=*/true);
  return spellings;
}
