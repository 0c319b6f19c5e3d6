#ifndef POLYPERFECT_LIB_FORMS_PARALLEL_H
#define POLYPERFECT_LIB_FORMS_PARALLEL_H

#include "NestRequest.h"

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// On each path from the loop `root` inwards, writes the outermost `affine.for`
/// whose iterations are independent as an `affine.parallel`. It judges the
/// loops as they stand, so scratch that iterations share counts too. Returns
/// whether there was one; `root` is then up to date. If not, `notes` say why.
bool parallelize(mlir::RewriterBase &rewriter, mlir::Operation *&root,
                 const NestRequest &request, std::vector<std::string> &notes);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_PARALLEL_H
