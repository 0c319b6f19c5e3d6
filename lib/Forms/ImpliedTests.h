#ifndef POLYPERFECT_LIB_FORMS_IMPLIEDTESTS_H
#define POLYPERFECT_LIB_FORMS_IMPLIEDTESTS_H

#include "polyhedral/Plan.h"

#include "NestRequest.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// An `affine.if` that holds no loop is part of a statement, so the plan does
/// not simplify it. This deletes each of its constraints that the loops and the
/// branches around it imply, and inlines it if none is left. `nests` are the
/// output of `plan`. It does nothing for `plain` and for outside strategies.
void dropImpliedTests(mlir::RewriterBase &rewriter,
                      llvm::ArrayRef<mlir::affine::AffineForOp> nests,
                      const poly::Plan &plan, const NestRequest &request,
                      std::vector<std::string> &notes);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FORMS_IMPLIEDTESTS_H
