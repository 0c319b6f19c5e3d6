#include "Validate/Lift/Collectives.h"

#include "Validate/Lift/Behaviour.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace polyperfect::validate;

/// The threads that such an operation starts form a group of their own.
static bool startsThreads(Operation *op) {
  return isNamed(op, "gpu", "launch launch_func") ||
         isNamed(op, "omp", "parallel target teams") ||
         isNamed(op, "acc", "parallel kernels serial");
}

/// LLVM's attributes of a function may also stand in its `passthrough` list.
static bool isMarkedConvergent(Operation *op) {
  auto passed = op->getAttrOfType<ArrayAttr>("passthrough");
  if (!passed)
    passed = op->getAttrOfType<ArrayAttr>("llvm.passthrough");
  return op->hasAttr("convergent") || op->hasAttr("llvm.convergent") ||
         (passed && llvm::is_contained(passed, StringAttr::get(op->getContext(),
                                                               "convergent")));
}

/// Whether the calling convention of a function is one for a GPU.
static bool hasDeviceConvention(Operation *op) {
  std::string text;
  for (StringRef name : {"CConv", "llvm.CConv", "llvm.cconv"})
    if (Attribute convention = op->getAttr(name))
      llvm::raw_string_ostream(text) << convention;
  return llvm::any_of(std::array{"amdgpu", "ptx", "spir"}, [&](StringRef part) {
    return StringRef(text).contains(part);
  });
}

static bool isCollectiveByName(Operation *op) {
  if (isMarkedConvergent(op) ||
      op->getName().getStringRef().contains_insensitive("barrier"))
    return true;
  return getPurity(op) == Purity::Impure &&
         !op->hasTrait<OpTrait::IsTerminator>() &&
         isInDialect(op, "gpu nvvm nvgpu rocdl amdgpu xegpu xevm spirv omp") &&
         !isNamed(op, "gpu",
                  "alloc dealloc memcpy memset wait host_register "
                  "host_unregister printf");
}

Collectives::Collectives(Operation *function, bool followCalls)
    : function(function), followCalls(followCalls) {
  bool isOnDevice = false;
  for (Operation *op = function; op; op = op->getParentOp())
    isOnDevice |= isInDialect(op, "gpu spirv") || op->hasAttr("gpu.kernel") ||
                  op->hasAttr("nvvm.kernel") || op->hasAttr("rocdl.kernel") ||
                  hasDeviceConvention(op);
  runByGroup = isOnDevice || mayBeIn(function);
}

bool Collectives::mayBeIn(Operation *root) const {
  llvm::SmallSetVector<Operation *, 4> bodies;
  bodies.insert(root);
  auto visit = [&](Operation *op) {
    if (startsThreads(op))
      return WalkResult::skip();
    auto call = dyn_cast<CallOpInterface>(op);
    bool isOpaque = call || !op->isRegistered() ||
                    isNamed(op, "llvm", "inline_asm call_intrinsic");
    if (isCollectiveByName(op) || (isOpaque && runByGroup))
      return WalkResult::interrupt();
    Operation *callee = call ? findCallee(call, function) : nullptr;
    if (callee && isMarkedConvergent(callee))
      return WalkResult::interrupt();
    if (callee && followCalls)
      bodies.insert(callee);
    return WalkResult::advance();
  };
  for (size_t next = 0; next < bodies.size(); ++next)
    if (bodies[next]->walk<WalkOrder::PreOrder>(visit).wasInterrupted())
      return true;
  return false;
}
