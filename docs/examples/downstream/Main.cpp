// A small compiler that runs loop perfection in its own pipeline.

#include "polyperfect/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: downstream FILE\n";
    return 1;
  }
  mlir::MLIRContext context;
  context.loadDialect<mlir::affine::AffineDialect, mlir::func::FuncDialect>();
  auto module = mlir::parseSourceFile<mlir::ModuleOp>(argv[1], &context);
  if (!module)
    return 1;

  polyperfect::AffineLoopPerfectionOptions options;
  options.distinctArgs = true;
  options.strict = true;

  mlir::PassManager passes(&context);
  passes.addPass(mlir::createCSEPass());
  passes.addNestedPass<mlir::func::FuncOp>(
      polyperfect::createAffineLoopPerfection(options));
  if (mlir::failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
