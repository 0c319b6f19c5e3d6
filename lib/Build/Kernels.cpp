#include "Build/Kernels.h"

#include "Analysis/Effects.h"
#include "Analysis/Threads.h"
#include "Build/Scratch.h"
#include "Compatibility.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace polyperfect;

/// Neura's back end maps each function that lacks this attribute.
static constexpr StringLiteral kAccelerator = "accelerator";
static constexpr StringLiteral kHost = "host";
/// Each launch repeats what is copied into its kernel.
static constexpr unsigned kMaxCopiedOperations = 64;

bool polyperfect::isMarkedAsHost(Operation *function) {
  auto place = function->getAttrOfType<StringAttr>(kAccelerator);
  return place && place == kHost;
}

bool polyperfect::canBeHost(FunctionOpInterface function) {
  return isa<func::FuncOp>(*function) &&
         isa_and_present<ModuleOp>(function->getParentOp()) &&
         (!function->hasAttr(kAccelerator) || isMarkedAsHost(function));
}

bool polyperfect::isPendingKernel(Operation *op) {
  return isa<func::FuncOp>(op) && op->getParentOp() &&
         !op->getParentOp()->mightHaveTrait<OpTrait::SymbolTable>();
}

SmallVector<FunctionOpInterface>
polyperfect::findPendingKernels(Operation *op) {
  SmallVector<FunctionOpInterface> kernels;
  op->walk([&](FunctionOpInterface function) {
    if (isPendingKernel(function))
      kernels.push_back(function);
  });
  return kernels;
}

bool polyperfect::isHostLoop(Operation *loop) {
  if (isa<affine::AffineForOp>(loop))
    return false;
  auto function = loop->getParentOfType<FunctionOpInterface>();
  bool isMarked = function && isMarkedAsHost(function);
  auto visit = [&](Operation *op) {
    return isPendingKernel(op) || (isMarked && isa<func::CallOp>(op))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return loop->walk(visit).wasInterrupted();
}

bool polyperfect::canOutline(Operation *loop) {
  // A tensor that crosses a call would not bufferize as it did.
  auto canPass = [](Type type) {
    return isPlainData(type) || isa<BaseMemRefType>(type);
  };
  auto visit = [&](Operation *op) {
    // The stack of a kernel ends with its call.
    bool mayEscape =
        allocatesOnStack(op) && !llvm::all_of(op->getResults(), isPlainScratch);
    return mayEscape || mayUseStream(op) ||
                   !llvm::all_of(op->getOperandTypes(), canPass) ||
                   !llvm::all_of(op->getResultTypes(), canPass)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !loop->walk(visit).wasInterrupted() && !findConvergent(loop);
}

std::string polyperfect::nameKernel(FunctionOpInterface host) {
  llvm::StringSet<> pending;
  for (FunctionOpInterface kernel : findPendingKernels(host))
    pending.insert(kernel.getName());
  for (size_t number = pending.size();; ++number)
    if (std::string name = (host.getName() + "_kernel" + Twine(number)).str();
        !pending.contains(name) &&
        !SymbolTable::lookupSymbolIn(host->getParentOp(), name))
      return name;
}

namespace {

/// What a kernel needs of its host.
struct Captures {
  void add(Value value) {
    Operation *source = value.getDefiningOp();
    if (arguments.contains(value) || copied.contains(source))
      return;
    if (!source || !isCopied(source) ||
        (source->getNumOperands() > 0 &&
         ++numComputed > kMaxCopiedOperations)) {
      arguments.insert(value);
      return;
    }
    for (Value operand : source->getOperands())
      add(operand);
    copied.insert(source);
  }

  function_ref<bool(Operation *)> isCopied;
  llvm::SetVector<Value> arguments = {};
  /// Each comes after those that it needs.
  llvm::SetVector<Operation *> copied = {};
  unsigned numComputed = 0;
};

} // namespace

/// Whether `effects` reach the buffer of `memref` through no other argument.
static bool isOnlyWayIn(Value memref, ArrayRef<Effect> effects,
                        const Captures &captures, bool distinctArgs) {
  Buffer own = findBuffer(memref, distinctArgs);
  return llvm::all_of(effects, [&](const Effect &effect) {
    Value way = effect.memref;
    if (!way)
      return false;
    while (!captures.arguments.contains(way) &&
           way.getDefiningOp<ViewLikeOpInterface>())
      way = way.getDefiningOp<ViewLikeOpInterface>().getViewSource();
    return way == memref || !mayAlias(own, findBuffer(way, distinctArgs));
  });
}

Operation *
polyperfect::outlineKernel(RewriterBase &rewriter, Operation *loop,
                           StringRef name, bool distinctArgs,
                           function_ref<bool(Operation *)> isCopied) {
  Captures captures{isCopied};
  for (Value operand : loop->getOperands())
    captures.add(operand);
  visitUsedValuesDefinedAbove(
      loop->getRegions(), [&](OpOperand *use) { captures.add(use->get()); });
  ValueRange arguments = captures.arguments.getArrayRef();

  Location location = loop->getLoc();
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(loop);
  auto kernel = create<func::FuncOp>(
      rewriter, location, name,
      rewriter.getFunctionType(arguments.getTypes(), loop->getResultTypes()));
  kernel.setPrivate();
  auto call = create<func::CallOp>(rewriter, location, kernel, arguments);
  SmallVector<Effect, 2> effects = collectEffects(loop);
  for (auto [position, argument] : llvm::enumerate(arguments))
    if (isa<MemRefType>(argument.getType()) &&
        isOnlyWayIn(argument, effects, captures, distinctArgs))
      kernel.setArgAttr(position, "llvm.noalias", rewriter.getUnitAttr());

  IRMapping mapping;
  rewriter.setInsertionPointToStart(kernel.addEntryBlock());
  mapping.map(arguments, kernel.getArguments());
  for (Operation *op : captures.copied)
    rewriter.clone(*op, mapping);
  Operation *inside = rewriter.clone(*loop, mapping);
  create<func::ReturnOp>(rewriter, location, inside->getResults());
  rewriter.replaceOp(loop, call);
  for (Operation *op : llvm::reverse(captures.copied))
    if (op->use_empty())
      rewriter.eraseOp(op);
  return inside;
}

void polyperfect::publishKernels(FunctionOpInterface host,
                                 SymbolTable &symbols) {
  for (FunctionOpInterface kernel : findPendingKernels(host)) {
    auto call = cast<func::CallOp>(kernel->getNextNode());
    kernel->remove();
    call.setCallee(symbols.insert(kernel, host->getIterator()));
    host->setAttr(kAccelerator, StringAttr::get(host.getContext(), kHost));
  }
}
