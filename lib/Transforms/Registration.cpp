#include "polyperfect/Passes.h"

void polyperfect::registerPasses() {
  mlir::registerPass([] { return createAffinePerfectionLegality(); });
}
