#ifndef POLYPERFECT_LIB_TRANSFORMS_PASSBASE_H
#define POLYPERFECT_LIB_TRANSFORMS_PASSBASE_H

#include "Transforms/PassState.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {

/// `affine.vector_load` and `affine.vector_store` need it once their loops are
/// no longer affine. It takes long to load, so only such options ask for it.
void addVectorDialect(mlir::DialectRegistry &registry);

/// What the passes that take the options of a perfection have in common. `Base`
/// is generated from `Passes.td`.
template <typename Base>
class PerfectionPassBase : public Base {
public:
  using Base::Base;

  /// A file that cannot be written stops the pipeline before it starts.
  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    state = std::make_shared<PassState>();
    state->isInPassManager = true;
    return findConflict(getOptions()) ? mlir::success()
                                      : state->open(getOptions(), context);
  }

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    if (this->flatten || this->loops == LoopKinds::All)
      addVectorDialect(registry);
  }

protected:
  PerfectionOptions getOptions() const {
    PerfectionOptions options;
    options.emptyLoops = this->emptyLoops;
    options.carry = this->carry;
    options.siblings = this->siblings;
    options.statements = this->statements;
    options.bounds = this->bounds;
    options.guards = this->guards;
    options.guardOp = this->guardOp;
    options.distinctArgs = this->distinctArgs;
    options.validate = this->validate;
    options.strict = this->strict;
    options.maxOperations = this->maxOperations;
    options.dumpSchedule = this->dumpSchedule;
    options.report = this->report;
    options.schedule = this->schedule;
    options.profitable = this->profitable;
    options.loops = this->loops;
    options.flatten = this->flatten;
    options.launchCycles = this->launchCycles;
    options.operationsPerCycle = this->operationsPerCycle;
    options.maxScratchBytes = this->maxScratchBytes;
    options.nameAttribute = this->nameAttribute;
    options.unrollAttribute = this->unrollAttribute;
    options.pipelineAttribute = this->pipelineAttribute;
    options.exportGuards = this->exportGuards;
    options.tileSizes.assign(this->tileSizes.begin(), this->tileSizes.end());
    return options;
  }

  std::shared_ptr<PassState> state;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_TRANSFORMS_PASSBASE_H
