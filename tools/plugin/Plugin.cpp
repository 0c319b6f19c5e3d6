// The entry points for --load-pass-plugin and --load-dialect-plugin of
// mlir-opt.

#include "polyperfect/Passes.h"
#include "polyperfect/TransformOps.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

/// Whether the program has the passes already, as polyperfect-opt does. MLIR
/// aborts if they come a second time.
static bool isBuiltIn() {
  static const bool answer =
      mlir::PassInfo::lookup("affine-loop-perfection") != nullptr;
  return answer;
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PolyPerfect", POLYPERFECT_VERSION, [] {
            if (!isBuiltIn())
              polyperfect::registerPasses();
          }};
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PolyPerfect", POLYPERFECT_VERSION,
          [](mlir::DialectRegistry *registry) {
            if (!isBuiltIn())
              polyperfect::registerTransformOps(*registry);
          }};
}
