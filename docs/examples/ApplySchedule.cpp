// Prints the dependences of a file's first nest, and gives it a new schedule.

#include "polyperfect/Scop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

static LogicalResult reschedule(affine::AffineForOp root, StringRef schedule) {
  polyperfect::PerfectionOptions options;
  options.distinctArgs = true;
  std::optional<polyperfect::ScopDescription> scop =
      polyperfect::getScop(root, options);
  if (!scop)
    return failure();
  llvm::outs() << "// " << scop->dependences << "\n";
  IRRewriter rewriter(root.getContext());
  return polyperfect::applySchedule(rewriter, root, schedule, options);
}

int main(int argc, char **argv) {
  if (argc != 3) {
    llvm::errs() << "usage: apply-schedule FILE SCHEDULE\n";
    return 1;
  }
  MLIRContext context;
  context.loadDialect<affine::AffineDialect, arith::ArithDialect,
                      func::FuncDialect, memref::MemRefDialect, scf::SCFDialect,
                      ub::UBDialect>();
  auto module = parseSourceFile<ModuleOp>(argv[1], &context);
  if (!module)
    return 1;
  affine::AffineForOp root;
  module->walk<WalkOrder::PreOrder>([&](affine::AffineForOp loop) {
    root = loop;
    return WalkResult::interrupt();
  });
  if (!root || failed(reschedule(root, argv[2])))
    return 1;
  module->print(llvm::outs());
  return 0;
}
