// The last step of --perfect-for-hls.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_PIPELINES_H
#define POLYPERFECT_LIB_TARGETS_HLS_PIPELINES_H

#include "Driver/Resolver.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace polyperfect::hls {

/// Records on the loops of `function`, as they now are, what the translator
/// turns into pragmas. Earlier records go.
void recordFacts(mlir::FunctionOpInterface function, const Resolver &resolver);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_PIPELINES_H
