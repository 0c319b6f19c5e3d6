#include "polyperfect/GuardStrategy.h"

#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Support/raw_ostream.h"

namespace {

/// The statement's domain, less what isl can tell from the hull.
struct Gist : polyperfect::GuardStrategy {
  isl::set choose(const polyperfect::GuardProblem &problem) const override {
    return problem.must.gist(problem.hull);
  }
};

void registerGist() {
  if (auto error =
          polyperfect::registerGuardStrategy("gist", std::make_unique<Gist>()))
    llvm::errs() << *error << "\n";
}

} // namespace

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Gist", "1", registerGist};
}
