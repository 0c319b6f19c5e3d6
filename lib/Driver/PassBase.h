#ifndef POLYPERFECT_LIB_DRIVER_PASSBASE_H
#define POLYPERFECT_LIB_DRIVER_PASSBASE_H

#include "Driver/Session.h"
#include "polyperfect/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace polyperfect {

/// `affine.vector_load` and `affine.vector_store` need it once their loops are
/// no longer affine. Its header is slow to compile, so only one file has it.
void addVectorDialect(mlir::DialectRegistry &registry);

/// The options of Options.def, as options of a pass.
class OptionSet {
public:
  OptionSet(mlir::Pass &pass, const PerfectionOptions &values);
  ~OptionSet();

  PerfectionOptions get() const;

private:
  struct Members;
  std::unique_ptr<Members> members;
};

/// What the passes that perfect nests have in common. `Base` is generated from
/// Passes.td.
template <typename Base>
class PerfectionPassBase : public Base {
public:
  explicit PerfectionPassBase(const PerfectionOptions &values)
      : options(*this, values) {}
  PerfectionPassBase(const PerfectionPassBase &other)
      : Base(other), options(*this, other.options.get()),
        session(other.session) {}

  mlir::LogicalResult initialize(mlir::MLIRContext *context) override {
    session.reset(); // It may still claim the files.
    session = std::make_shared<Session>(options.get(), makeTarget());
    return session->open(context);
  }

  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    addVectorDialect(registry);
  }

  void runOnOperation() override {
    mlir::Operation *op = this->getOperation();
    bool hasChanged = false;
    if (failed(session->run(op, /*isWhole=*/!op->getParentOp(), hasChanged)))
      this->signalPassFailure();
    else if (!hasChanged)
      this->markAllAnalysesPreserved();
  }

private:
  virtual std::unique_ptr<const Target> makeTarget() const { return nullptr; }

  OptionSet options;
  std::shared_ptr<Session> session;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_DRIVER_PASSBASE_H
