#ifndef POLYPERFECT_LIB_EMIT_REGISTERS_H
#define POLYPERFECT_LIB_EMIT_REGISTERS_H

#include "Emit/Invariants.h"
#include "polyhedral/Plan.h"

namespace polyperfect {

/// Where each scalar of a nest is while its statements are written: in an SSA
/// value or, once expanded, in an element of an array.
class Registers {
public:
  /// Allocates the arrays at the insertion point of `builder`.
  Registers(mlir::OpBuilder &builder, const NestModel &model,
            const poly::Plan &plan, Invariants &invariants);

  bool isExpanded(unsigned storage) const { return arrays.count(storage); }
  /// Whether `cell` has left its memref, for an array or a register.
  bool holds(unsigned cell) const {
    return isExpanded(cell) || model.scop.storages[cell].isRegister;
  }

  /// The value that a register holds now; null if it is not written yet.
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

  void freeArrays();

private:
  struct Array {
    const poly::Expansion *expansion;
    mlir::Value memref;
  };

  BoundMap getElement(const Array &array, const poly::Statement &statement,
                      mlir::ValueRange counters);

  mlir::OpBuilder &builder;
  const NestModel &model;
  Invariants &invariants;
  llvm::SmallVector<mlir::Value> values;
  std::map<unsigned, Array> arrays;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_REGISTERS_H
