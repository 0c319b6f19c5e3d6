#include "Analysis/Threads.h"

#include "Analysis/Effects.h"
#include "Analysis/Lifetimes.h"

#include "Analysis/Calls.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace polyperfect;

static bool isOneOf(StringRef name, std::initializer_list<StringRef> names) {
  return llvm::is_contained(names, name);
}

/// Whether a function or a call has the convention of a kernel or its callees.
static bool hasGpuConvention(Operation *op) {
  Attribute convention = op->getAttr("CConv");
  std::string name = convention ? llvm::to_string(convention) : "";
  return llvm::any_of(
      ArrayRef<StringRef>{"amdgpu", "ptx_", "spir_"},
      [&](StringRef vendor) { return StringRef(name).contains(vendor); });
}

bool polyperfect::isGpuCode(Operation *op) {
  for (; op; op = op->getParentOp())
    if (isOneOf(op->getName().getStringRef(),
                {"gpu.func", "gpu.launch", "gpu.module", "spirv.module"}) ||
        op->hasAttr("nvvm.kernel") || op->hasAttr("rocdl.kernel") ||
        op->hasAttr("gpu.kernel") || op->hasAttr("spirv.entry_point_abi") ||
        (isa<FunctionOpInterface, CallOpInterface>(op) && hasGpuConvention(op)))
      return true;
  return false;
}

bool polyperfect::isConvergent(Operation *op) {
  auto [dialect, name] = op->getName().getStringRef().split('.');
  if (dialect == "arith" || dialect == "affine" || dialect == "memref")
    return false;
  if (dialect == "gpu")
    return name.starts_with("subgroup_mma") ||
           isOneOf(name, {"all_reduce", "barrier", "rotate", "shuffle",
                          "subgroup_broadcast", "subgroup_reduce",
                          "warp_execute_on_lane_0"});
  if (dialect == "omp")
    return isOneOf(name, {"barrier", "distribute", "loop", "sections", "single",
                          "workshare", "wsloop"});
  if (dialect == "spirv")
    return name.contains("Barrier") || name.contains_insensitive("group") ||
           name.contains("Cooperative");
  // Most of a vendor's operations are collective, so list those that are not.
  if (isOneOf(dialect, {"amdgpu", "nvgpu", "nvvm", "rocdl", "xegpu", "xevm"}))
    return !name.starts_with("read.ptx.sreg.") &&
           !name.starts_with("workitem.") && !name.starts_with("workgroup.");
  if (auto intrinsic = op->getAttrOfType<StringAttr>("intrin"))
    for (StringRef vendor : {"llvm.amdgcn.", "llvm.nvvm.", "llvm.spv."})
      if (intrinsic.strref().starts_with(vendor))
        return true;
  if (isa<CallOpInterface>(op) || !op->isRegistered() ||
      isOneOf(name, {"inline_asm", "call_intrinsic"}))
    return op->hasAttr("convergent") || name.contains("barrier") ||
           isGpuCode(op);
  return dialect == "vector" && name == "warp_execute_on_lane_0";
}

Operation *polyperfect::findConvergent(Operation *op, const Calls *calls) {
  if (isConvergent(op) || (calls && calls->callsConvergent(op)))
    return op;
  if (op->getNumRegions() == 0 ||
      isOneOf(op->getName().getStringRef(),
              {"gpu.launch", "omp.parallel", "omp.target", "omp.teams"}))
    return nullptr;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      if (Operation *found = findConvergent(&inner, calls))
        return found;
  return nullptr;
}

bool polyperfect::synchronizes(Operation *op) {
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, memref::DmaWaitOp>(
          op) ||
      isConvergent(op))
    return true;
  StringRef name = op->getName().getStringRef();
  return name == "affine.dma_wait" || name.starts_with("omp.atomic.") ||
         name.starts_with("acc.atomic.");
}

static bool staysOnThread(Operation *op) {
  return isSequentialControl(op) || isa<memref::AllocaScopeOp>(op);
}

bool polyperfect::mayRunConcurrently(Operation *op) {
  for (Operation *parent = op->getParentOp();
       parent && !isa<FunctionOpInterface>(parent);
       parent = parent->getParentOp())
    if (!staysOnThread(parent))
      return true;
  return isGpuCode(op);
}

bool polyperfect::mayBeSharedByThreads(Value memref) {
  Value root = findBuffer(memref, /*distinctArgs=*/false).root;
  Operation *source = root.getDefiningOp();
  if (!isa_and_present<memref::AllocOp, memref::AllocaOp>(source))
    return true;
  // Front ends for HLS number their memories; a GPU's spaces may be shared.
  if (cast<MemRefType>(root.getType()).getMemorySpace() &&
      mayRunConcurrently(source))
    return true;
  BufferUses uses = findUses(root);
  auto isOnOtherThread = [&](Operation *user) {
    for (; user->getParentRegion() != source->getParentRegion();
         user = user->getParentOp())
      if (!staysOnThread(user->getParentOp()))
        return true;
    return false;
  };
  return !uses.escapes.empty() || llvm::any_of(uses.accesses, isOnOtherThread);
}
