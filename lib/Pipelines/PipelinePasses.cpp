#include "polyperfect/Passes.h"

#include "Pipelines/Pipelines.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {
#define GEN_PASS_DEF_PERFECTFORCGRA
#define GEN_PASS_DEF_PERFECTFORTILING
#include "polyperfect/Passes.h.inc"
} // namespace polyperfect

using namespace polyperfect;

namespace {

template <typename Base>
struct WithPerfectionOptions : Base {
  using Base::Base;

  PerfectionOptions getOptions() const {
    return {this->emptyLoops, this->carry,         this->siblings,
            this->statements, this->bounds,        this->guards,
            this->guardOp,    this->distinctArgs,  this->validate,
            this->strict,     this->maxOperations, this->dumpSchedule,
            this->report};
  }
};

struct CgraPass
    : WithPerfectionOptions<polyperfect::impl::PerfectForCgraBase<CgraPass>> {
  using WithPerfectionOptions::WithPerfectionOptions;

  void runOnOperation() override {
    if (failed(perfectForCgra(getOperation(), getOptions())))
      signalPassFailure();
  }
};

struct TilingPass : WithPerfectionOptions<
                        polyperfect::impl::PerfectForTilingBase<TilingPass>> {
  using WithPerfectionOptions::WithPerfectionOptions;

  void runOnOperation() override {
    if (failed(perfectForTiling(getOperation(), getOptions(), fence)))
      signalPassFailure();
  }
};

} // namespace
