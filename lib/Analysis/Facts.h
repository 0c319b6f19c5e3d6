#ifndef POLYPERFECT_LIB_ANALYSIS_FACTS_H
#define POLYPERFECT_LIB_ANALYSIS_FACTS_H

#include "Analysis/IndexReader.h"

namespace polyperfect {

/// What is known of one function before any of its nests is read.
struct FunctionFacts {
  /// A function that is outlined from this one has other arguments.
  mlir::StringAttr name;
  /// What holds in each call. Parameter `k` is argument `k`.
  poly::Condition arguments;
  bool hasAssertions = false;
};

/// The condition of a `cf.assert` or an `llvm.intr.assume`; else null.
mlir::Value getAssertedCondition(mlir::Operation *op);

/// What holds of integers wherever one operation is reached: the facts on its
/// function's arguments, and the assertions that dominate it.
class Facts {
public:
  /// `function` is null if nothing is known.
  Facts(mlir::Operation *place, const FunctionFacts *function);

  /// Holds all values of `value`, which may also be computed inside the place.
  Interval getRange(mlir::Value value, bool isUnsigned = false);

  /// Makes `other` give these ranges to its parameters. The place must be its
  /// anchor, since it may compute anything there. This must outlive it.
  void inform(IndexReader &other);

  /// What holds of `symbols`, as the parameters at their positions. Large
  /// constants are left out, since they would only make sums overflow.
  poly::Condition describe(llvm::ArrayRef<Symbol> symbols);

private:
  void add(const poly::Condition &fact);
  bool narrowBy(const poly::Expr &natural);

  /// Set if there are any facts.
  std::optional<IndexReader> reader;
  unsigned indexWidth = 0;
  /// Over the parameters of `reader`.
  poly::Condition known;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_FACTS_H
