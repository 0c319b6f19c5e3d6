// Sees through copies: `iter_args`, results of loops and branches, selects on
// affine conditions, and scratch. What remains is where a value was computed.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_DATAFLOW_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_DATAFLOW_H

#include "Validate/Lift/Program.h"

#include <unordered_map>

namespace polyperfect::validate {

struct Source {
  /// Null for memory that was never written.
  mlir::Value value;
  /// { Copy -> Value }, a function.
  isl::map instances;
};

/// The domains of a value's sources partition the value's own.
using Sources = std::vector<Source>;

class Dataflow {
public:
  explicit Dataflow(Program &program) : program(program) {}

  /// The sources of `value`; null if it is no copy. A source is a copy only if
  /// it is cyclic.
  const Sources *findSources(mlir::Value value);
  /// Whether `findSources` found `value` among its own sources, as when two
  /// `iter_args` swap.
  bool isCyclic(mlir::Value value) const { return cyclic.contains(value); }

  /// For a load from other memory than scratch: the values that it surely
  /// reads back from a store. They may cover only part of its instances.
  const Sources &findStoredValues(const Statement &load);

  /// The sources of what `store` writes, seen through all copies but loads.
  Sources findRegisterSources(const Statement &store) {
    return expandRegisters(use(*store.site, store.element->stored), nullptr);
  }

  Program &program;

private:
  /// What the result of one `iter_args` position and its argument share.
  struct Updates {
    /// { Iteration -> Value }: what is yielded, unless it is the old value.
    Sources yielded;
    isl::set iterations;
  };

  /// Whether `value` is a copy, and no load.
  bool isRegisterCopy(mlir::Value value);
  Source use(const Site &site, mlir::Value value) const;
  void append(Sources &sources, mlir::Value value, const isl::map &instances);
  const Sources &step(mlir::Value copy);
  Sources stepThroughLoop(mlir::Value copy, mlir::Operation *loop,
                          unsigned position);
  Sources stepThroughMemory(const Statement &load);
  Sources expandRegisters(const Source &start, mlir::Operation *withinLoop);
  bool enter(mlir::Value copy, mlir::Operation *withinLoop);

  template <typename Result>
  using Cache = std::unordered_map<const void *, Result>;
  Cache<Sources> steps, expansions, storedValues;
  Cache<Updates> updates;
  llvm::DenseSet<std::pair<mlir::Value, mlir::Operation *>> expanding;
  llvm::DenseSet<mlir::Value> cyclic;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_DATAFLOW_H
