// A small compiler that runs loop perfection in its own pipeline or, if it is
// given settings such as "carry=cell", as a library call.

#include "polyperfect/Passes.h"
#include "polyperfect/Perfection.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

static mlir::LogicalResult runPipeline(mlir::ModuleOp module) {
  polyperfect::PerfectionOptions options;
  options.distinctArgs = true;
  options.strict = true;

  mlir::PassManager passes(module.getContext());
  passes.addPass(mlir::createCSEPass());
  passes.addNestedPass<mlir::func::FuncOp>(
      polyperfect::createAffineLoopPerfection(options));
  return passes.run(module);
}

static mlir::LogicalResult callLibrary(mlir::ModuleOp module,
                                       const char *settings) {
  polyperfect::PerfectionOptions options;
  if (auto error = polyperfect::applySettings(settings, options))
    return mlir::emitError(module.getLoc(), *error);
  // A pass manager would load these.
  module.getContext()
      ->loadDialect<mlir::arith::ArithDialect, mlir::memref::MemRefDialect,
                    mlir::scf::SCFDialect, mlir::ub::UBDialect>();
  return polyperfect::perfectLoopNests(module, options);
}

int main(int argc, char **argv) {
  if (argc != 2 && argc != 3) {
    llvm::errs() << "usage: downstream FILE [SETTINGS]\n";
    return 1;
  }
  mlir::MLIRContext context;
  context.loadDialect<mlir::affine::AffineDialect, mlir::func::FuncDialect>();
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(argv[1], &context);
  if (!module || mlir::failed(argc == 2 ? runPipeline(*module)
                                        : callLibrary(*module, argv[2])))
    return 1;
  module->print(llvm::outs());
  return 0;
}
