// The attributes of loops that stand for several of the input's.
#ifndef POLYPERFECT_LIB_EMIT_LOOPATTRIBUTES_H
#define POLYPERFECT_LIB_EMIT_LOOPATTRIBUTES_H

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace polyperfect {

inline constexpr llvm::StringLiteral kOptionsAttribute = "polyperfect.options";

llvm::SmallVector<llvm::StringRef> splitSettings(llvm::StringRef settings);

/// The settings of two `polyperfect.options` attributes together, each once.
/// Where they disagree on a promise, `distinct-args` or
/// `empty-loops=assume-none`, the weaker one is kept. Other contradictions stay
/// in the result, for `applySettings` to report.
std::string mergeSettings(llvm::StringRef first, llvm::StringRef second);

/// The attributes of a loop that stands for all of `loops`. Their options are
/// merged; where other attributes disagree, the first loop's wins.
mlir::NamedAttrList mergeAttributes(llvm::ArrayRef<mlir::Operation *> loops);

/// An option on one of `input` held for all of them. This adds to the first
/// loop of `band` those that no loop of `band` has kept, so that later passes
/// do not take a promise that the input withdrew.
void restoreOptions(mlir::RewriterBase &rewriter,
                    llvm::ArrayRef<mlir::affine::AffineForOp> input,
                    llvm::ArrayRef<mlir::affine::AffineForOp> band);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_LOOPATTRIBUTES_H
