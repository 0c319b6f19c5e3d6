#include "Transforms/PassBase.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

void polyperfect::addVectorDialect(mlir::DialectRegistry &registry) {
  registry.insert<mlir::vector::VectorDialect>();
}
