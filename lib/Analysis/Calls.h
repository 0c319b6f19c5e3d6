#ifndef POLYPERFECT_LIB_ANALYSIS_CALLS_H
#define POLYPERFECT_LIB_ANALYSIS_CALLS_H

#include "Analysis/Effects.h"

#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/DenseSet.h"

#include <memory>
#include <optional>

namespace polyperfect {

/// What the calls in a module show of its functions. It is a snapshot, so the
/// functions may then change in parallel.
class Calls {
public:
  /// If `op` is a function, other passes may be changing its siblings. Then
  /// only the attributes of its callees are read.
  explicit Calls(mlir::Operation *op);

  /// Whether all uses of `function` are known, and are calls that pass it
  /// buffers of which no two overlap.
  bool getsDistinctBuffers(mlir::Operation *function) const {
    return distinct.contains(function);
  }

  /// The place of a call that may pass `function` one buffer twice.
  std::optional<mlir::Location>
  findOverlappingCall(mlir::Operation *function) const;

  /// Whether `op` calls a function that threads must reach together.
  bool callsConvergent(mlir::Operation *op) const;

  /// If `op` calls a function of the module that is sure to return, and whose
  /// effects all name their memory, a copy of its body as it was; else null.
  /// Threads may read it together.
  mlir::Block *getBody(mlir::Operation *op) const;

  struct Uses {
    llvm::SmallVector<mlir::CallOpInterface, 1> directCalls;
    /// Its address is taken, or it is named in some other way.
    bool hasOthers = false;
  };
  /// How `module` uses each function with a body. It must be the operation
  /// that this was made of, and not have changed since.
  llvm::DenseMap<mlir::Operation *, Uses>
  findUses(mlir::Operation *module) const;

private:
  struct Call {
    mlir::Operation *op;
    mlir::FunctionOpInterface caller, callee;
  };

  void findConvergentCallees(bool readsBodies);
  void copyCallees();
  size_t copyCallee(const Call &call, unsigned depth);
  void findOverlaps();
  void findDistinct(mlir::Operation *module);
  llvm::SmallVector<Buffer> findSources(mlir::Value memref) const;
  bool passesOverlap(const Call &call,
                     const llvm::DenseSet<const void *> &passed) const;

  /// Only the constructor uses these.
  /// @{
  llvm::SmallVector<Call> calls;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> callees;
  /// The memrefs that are themselves stored to memory.
  llvm::SmallVector<mlir::Value> stored;
  /// @}
  llvm::DenseSet<mlir::Operation *> distinct;
  llvm::DenseMap<mlir::Operation *, mlir::LocationAttr> overlapping;
  struct Copy {
    /// Null if the callee cannot be read.
    std::shared_ptr<mlir::Operation> function;
    /// Its operations, with those of its own callees.
    size_t size = 0;
  };
  /// By the symbol table and the name of the callee.
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Attribute>, Copy> copies;
  /// For each copy, the symbol table that its calls refer to.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> tablesOfCopies;
  /// By name, since a draft holds copies of the calls.
  llvm::DenseSet<mlir::StringAttr> convergent;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_CALLS_H
