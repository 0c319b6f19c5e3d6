#ifndef POLYPERFECT_LIB_EMIT_REGISTERS_H
#define POLYPERFECT_LIB_EMIT_REGISTERS_H

#include "Emit/ScratchBuffer.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// Where each scalar of a nest is while its statements are written: in an SSA
/// value, in the scratch of one perfect nest or, once expanded, in an element
/// of an array that all the nests share.
class Registers {
public:
  /// Allocates the arrays at the insertion point of `builder`.
  Registers(mlir::OpBuilder &builder, const NestModel &model,
            const poly::Nests &plan, Invariants &invariants);

  bool isExpanded(unsigned storage) const { return arrays.count(storage); }
  bool isInScratch(unsigned storage) const { return scratch.count(storage); }
  /// Whether each write to `storage` is a store, so that no `if` yields it.
  bool isWrittenThrough(unsigned storage) const {
    return isInScratch(storage) && !scratch.at(storage).isCached;
  }
  /// Whether `cell` has left its memref, for an array or a register.
  bool holds(unsigned cell) const {
    return isExpanded(cell) || model.scop.storages[cell].isRegister;
  }

  /// The value that a register holds now; null if it is not written yet, or
  /// must be loaded.
  mlir::Value &operator[](unsigned storage) { return values[storage]; }
  /// The values of `storages`, with placeholders for those not yet written.
  llvm::SmallVector<mlir::Value> get(llvm::ArrayRef<unsigned> storages);
  void set(llvm::ArrayRef<unsigned> storages, mlir::ValueRange newValues);
  llvm::SmallVector<mlir::Type> getTypes(llvm::ArrayRef<unsigned> storages);

  /// As `statement` sees the scalar, in loops that have these `counters`.
  mlir::Value read(unsigned storage, const poly::Statement &statement,
                   mlir::ValueRange counters, mlir::Location location);
  void write(unsigned storage, mlir::Value value,
             const poly::Statement &statement, mlir::ValueRange counters,
             mlir::Location location);

  /// These are called around a perfect nest and around its innermost body. They
  /// move values into and out of its scratch.
  /// @{
  void enterNest(const poly::PerfectNest &perfect);
  void enterBody(mlir::ValueRange counters);
  void leaveBody();
  void leaveNest(const poly::PerfectNest &perfect);
  /// @}

  void freeArrays();
  /// The loads that were written in case their values are needed.
  llvm::ArrayRef<mlir::Operation *> getEagerLoads() const { return eagerLoads; }

private:
  struct Array {
    const poly::Expansion *expansion;
    mlir::Value memref;
  };

  struct Held {
    ScratchBuffer buffer;
    ScratchCell cell;
    /// Every iteration writes it. It is then loaded once at the start of the
    /// body and stored once at the end.
    bool isCached;
  };

  BoundMap getElement(const Array &array, const poly::Statement &statement,
                      mlir::ValueRange counters);
  mlir::Value getStandIn(mlir::Type type);
  void loadEagerly(unsigned storage);

  mlir::OpBuilder &builder;
  const NestModel &model;
  Invariants &invariants;
  llvm::SmallVector<mlir::Value> values;
  std::map<unsigned, Array> arrays;
  std::map<unsigned, Held> scratch;
  llvm::SmallVector<mlir::Operation *, 0> eagerLoads;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_REGISTERS_H
