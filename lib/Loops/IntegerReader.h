// Integer arithmetic as quasi-affine expressions.
//
// `AffineReader` reads what is already an index of the affine dialect. This
// reader finds what may become one: it follows integers of any width through
// casts, divisions, `min` and `max`, and proves by ranges that nothing wraps.
// Like the affine dialect, it takes arithmetic on `index` not to wrap, unless
// its constants or its operands are large.
#ifndef POLYPERFECT_LIB_LOOPS_INTEGERREADER_H
#define POLYPERFECT_LIB_LOOPS_INTEGERREADER_H

#include "Analysis/Ranges.h"
#include "polyhedral/Model/Scop.h"

#include "mlir/IR/AffineMap.h"
#include "mlir/IR/Operation.h"

namespace polyperfect {

/// A value that the reader cannot look into. It stands as a parameter.
struct Atom {
  mlir::Value value;
  bool isUnsigned;
  /// Whether it can be computed before the nest, and an `index` holds it.
  bool isSymbol;
  Interval range;
  /// Whether it may be near the limits of 64 bits, as one for "no limit" is.
  bool isHuge;
};

/// The greatest or the least of some expressions.
struct Extremum {
  Extremum(poly::Expr only) : terms{std::move(only)} {}
  Extremum(std::vector<poly::Expr> terms, bool isMax)
      : terms(std::move(terms)), isMax(isMax) {}

  bool isSingle() const { return terms.size() == 1; }

  std::vector<poly::Expr> terms;
  bool isMax = false;
};

enum class BoundSide : uint8_t { Lower, Upper };

/// Reads the nest in `scope` from the outside in. Loops are numbered by depth.
/// A read never fails: at worst it gives an atom.
class IntegerReader {
public:
  explicit IntegerReader(mlir::Operation *scope);

  /// Goes into a loop; `counter` is its induction variable.
  void enter(mlir::Value counter, poly::Loop range, bool isUnsigned = false);
  /// Tells that `value` is the counter of the innermost loop too.
  void bindCounter(mlir::Value value, bool isUnsigned);
  /// Tells that `value`, which is not quasi-affine, is the distance of a
  /// counter from its lower bound. So it is not negative, and a loop that ends
  /// keeps it far from the limits of 64 bits.
  void assumeOffset(mlir::Value value);
  void leave() { loops.pop_back(); }

  poly::Expr read(mlir::Value value, bool isUnsigned = false);
  /// A lower bound is the greatest of the results, an upper bound the least.
  std::vector<poly::Expr> readBound(mlir::Value value, BoundSide side,
                                    bool isUnsigned = false);
  /// Nothing if `map` is not quasi-affine in the readings of `operands`.
  std::optional<std::vector<poly::Expr>> read(mlir::AffineMap map,
                                              mlir::ValueRange operands);
  /// Where the `i1` is true, if one `affine.if` can test that.
  std::optional<poly::Clause> readCondition(mlir::Value condition);
  /// If `expr` is an atom of `type` only since its arithmetic may wrap, what it
  /// is congruent to; else `expr`.
  poly::Expr ignoreWrapping(const poly::Expr &expr, mlir::Type type) const;

  /// Holds `expr` in all iterations of the loops that are entered.
  Interval findRange(const poly::Expr &expr) const;
  /// Upper limits of the minimum of `exprs`, over all iterations of the loops
  /// that are entered. Each is affine and uses no counter.
  std::vector<poly::Expr>
  findInvariantLimits(llvm::ArrayRef<poly::Expr> exprs) const;
  /// Whether all atoms of `expr` are symbols.
  bool isAffine(const poly::Expr &expr) const;
  const Atom &getAtom(unsigned parameter) const { return atoms[parameter]; }

  bool isOutside(mlir::Value value) const;
  /// Whether `value` is outside, or total operations compute it from such
  /// values. Their copies must do without poison flags.
  bool isInvariant(mlir::Value value);

private:
  /// A value of `w` bits equals `form` modulo 2^w.
  struct Reading {
    Extremum form;
    /// Whether `form` is the value as a signed integer. True if it has several
    /// terms.
    bool isExact;
  };

  Reading readModular(mlir::Value value);
  Extremum readExtremum(mlir::Value value, bool isUnsigned);
  std::optional<Reading> compute(mlir::Operation *op);
  std::optional<Reading> computeSum(mlir::Operation *op, char kind);
  std::optional<Reading> computeCast(mlir::Operation *op, bool isUnsigned);
  std::optional<Reading> computeSelect(mlir::Operation *op);
  std::optional<poly::Expr> computeQuotient(mlir::Operation *op,
                                            llvm::StringRef name);
  std::optional<poly::Expr> computeSignedQuotient(mlir::Operation *select,
                                                  const poly::Clause &test);
  std::optional<poly::Expr> read(mlir::AffineExpr expr, unsigned numDims,
                                 mlir::ValueRange operands);
  std::optional<poly::Clause> computeCondition(mlir::Operation *op);
  poly::Expr getParameter(mlir::Value value, bool isUnsigned);
  bool fits(const Extremum &form, const Interval &range) const;
  bool fitsIndex(const Extremum &form) const;
  bool hasHugeAtom(const poly::Expr &expr) const;
  bool isModest(const Extremum &form) const;
  unsigned getWidth(mlir::Value value) const;

  mlir::Operation *scope;
  unsigned indexWidth;
  poly::Loops loops;
  std::vector<Atom> atoms;
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, unsigned> parameters;
  llvm::DenseMap<mlir::Value, Reading> readings;
  llvm::DenseMap<mlir::Value, std::optional<poly::Clause>> conditions;
  llvm::DenseMap<mlir::Value, bool> invariants;
  /// The counters of unsigned loops.
  llvm::DenseSet<mlir::Value> unsignedCounters;
  unsigned chainLength = 0;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_LOOPS_INTEGERREADER_H
