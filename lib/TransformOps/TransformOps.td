#ifndef POLYPERFECT_TRANSFORMOPS_TD
#define POLYPERFECT_TRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def PerfectOp : Op<Transform_Dialect, "polyperfect.perfect", [
    DeclareOpInterfaceMethods<TransformOpInterface>,
    FunctionalStyleTransformOpTrait, MemoryEffectsOpInterface]> {
  let summary = "Turn trees of loops into perfect nests";
  let description = [{
    Perfects each loop of `target`, with all that is inside it, and
    consumes the handle. `options` are those of `--affine-loop-perfection`. The
    result holds the outermost loop of each perfect nest. A nest that is
    declined stays as it was, and is a silenceable failure.
  }];
  let cppNamespace = "::polyperfect";
  let arguments = (ins TransformHandleTypeInterface:$target,
                       DefaultValuedOptionalStrAttr<StrAttr, "">:$options);
  let results = (outs TransformHandleTypeInterface:$nests);
  let assemblyFormat = "$target attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

#endif // POLYPERFECT_TRANSFORMOPS_TD
