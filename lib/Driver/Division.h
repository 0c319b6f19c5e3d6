#ifndef POLYPERFECT_LIB_DRIVER_DIVISION_H
#define POLYPERFECT_LIB_DRIVER_DIVISION_H

#include "Driver/Worklist.h"
#include "polyhedral/Cost/Cost.h"

namespace polyperfect {

/// How a target divides one nest between a host and its kernels.
struct Division {
  /// The nests of the kernels, which are still to be perfected. If there is
  /// none, the nest is as it was, and is perfected as a whole.
  std::vector<WorkItem> kernels;
  /// The host's outermost loops, in the place of the nest.
  llvm::SmallVector<mlir::Operation *> loops;
  /// Of the finished code, if it was priced.
  poly::Estimates estimates;
  /// If there are kernels, the first says why.
  std::vector<std::string> notes;
};

using Divider = llvm::function_ref<Division(const WorkItem &)>;

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_DIVISION_H
