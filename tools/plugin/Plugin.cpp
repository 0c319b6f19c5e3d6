// The entry points for --load-pass-plugin and --load-dialect-plugin of
// mlir-opt.

#include "polyperfect/Passes.h"
#include "polyperfect/TransformOps.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PolyPerfect", POLYPERFECT_VERSION,
          polyperfect::registerPasses};
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PolyPerfect", POLYPERFECT_VERSION,
          [](mlir::DialectRegistry *registry) {
            polyperfect::registerTransformOps(*registry);
          }};
}
