#ifndef POLYPERFECT_LIB_RAISE_DRAFT_H
#define POLYPERFECT_LIB_RAISE_DRAFT_H

#include "mlir/IR/PatternMatch.h"

namespace polyperfect {

/// A copy of a nest, to be rewritten in several steps of which a later one may
/// decline. Unless it is committed, it goes away with all that was made for it,
/// and the nest stays as it was.
///
/// The copy stands before the nest. If `isScoped`, it is in an operation that
/// counts as an affine scope. So all that is defined outside is a symbol to the
/// model, and what is hoisted stays inside. Otherwise the copy has the context
/// of the nest, and nothing may be hoisted out of it before the commit.
class Draft {
public:
  Draft(mlir::RewriterBase &rewriter, mlir::Operation *nest,
        bool isScoped = true);
  ~Draft();
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;

  mlir::Operation *getScope() const { return scope; }
  /// The outermost loops in the scope; at first, just the copy.
  llvm::SmallVector<mlir::Operation *> getLoops() const;

  /// Replaces the nest, and returns the outermost loops in its place.
  llvm::SmallVector<mlir::Operation *> commit();

private:
  mlir::RewriterBase &rewriter;
  /// `scope` is the copy itself, unless `isScoped`.
  mlir::Operation *nest, *scope;
  bool isScoped;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_RAISE_DRAFT_H
