// The one reader of index arithmetic.
//
// It follows integers of any width through sums, casts, divisions, `min` and
// `max`, and gives quasi-affine expressions. An affine map does not overflow,
// or the input is undefined. All other arithmetic wraps, so it is read only
// where a flag or the ranges of its operands show that it does not.
#ifndef POLYPERFECT_LIB_ANALYSIS_INDEXREADER_H
#define POLYPERFECT_LIB_ANALYSIS_INDEXREADER_H

#include "Analysis/Ranges.h"
#include "polyhedral/Analysis/Ranges.h"

#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Operation.h"

#include <variant>

namespace polyperfect {

/// The condition of an `scf.if`.
struct Predicate {
  mlir::Value condition;
  bool isNegated;

  bool operator==(const Predicate &other) const {
    return condition == other.condition && isNegated == other.isNegated;
  }
};

/// Invariant tests that all hold if and only if some code is reached, innermost
/// first. A test may be poison where a later one fails.
using Reach = std::vector<std::variant<poly::Clause, Predicate>>;

/// What a parameter of an expression stands for: a value that the reader cannot
/// look into, or else a term of symbols that is not quasi-affine, as `s0 * s1`.
struct Symbol {
  mlir::Value value;
  /// Its symbols are the parameters before this one.
  mlir::AffineExpr term = nullptr;
  /// If set, the parameter is the greater of this and the above.
  std::optional<int64_t> floor = std::nullopt;
  /// The parameter is 0 where this fails.
  Reach reach = {};
  /// Whether `value` is extended with zeros.
  bool isUnsigned = false;
  Interval range = {};

  /// What one without a value stands for, over the parameters `p0`, `p1`...
  std::string printTerm() const;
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

/// Where a test holds; unless `isExact`, it may hold in fewer places.
struct BranchTest {
  poly::Condition condition;
  bool isExact = false;
};

/// Reads a nest from the outside in. Loops are numbered by depth. A read of a
/// value never fails: at worst the value is a parameter. That is a symbol if it
/// can be had before the anchor, and else a datum, which no affine map can use.
class IndexReader {
public:
  enum class Purpose : uint8_t {
    /// Each invariant value is a symbol, unless an affine map computes it.
    Model,
    /// Invariants are looked into as well, and no symbol may be poison.
    Raise,
    /// Invariants are looked into, and no flag is trusted. So a reading also
    /// holds for a copy that runs where the original did not.
    Facts
  };

  /// Reads code at or inside `place`. If `scope` is an operation around it, all
  /// that is defined outside `scope` is a symbol.
  explicit IndexReader(mlir::Operation *place, mlir::Operation *scope = nullptr,
                       Purpose purpose = Purpose::Model);
  IndexReader(const IndexReader &) = delete;

  /// The ancestor of the place that stands directly in the scope, or else in
  /// its affine scope. An index that is computed right before it is a symbol.
  mlir::Operation *getAnchor() const { return anchor; }

  /// Goes into a loop; `counter` is its induction variable.
  void enter(mlir::Value counter, poly::Loop range, bool isUnsigned = false);
  void leave() { ranges.leave(); }

  /// Tells that `value` is the counter of the innermost loop too.
  void bindCounter(mlir::Value value, bool isUnsigned);

  /// Tells that `value`, which is not quasi-affine, lies in `range`.
  void limit(mlir::Value value, const Interval &range);

  /// Tells that the parameter at `position` lies in `range`, wherever this
  /// reader is used.
  void narrow(unsigned position, const Interval &range) {
    Symbol &symbol = position < kFirstDatum ? symbols[position]
                                            : data[position - kFirstDatum];
    symbol.range = symbol.range & range;
  }
  /// A call, and a copy of the body of its callee.
  struct Frame {
    mlir::Operation *call;
    mlir::Block *body;
  };
  /// Goes into a callee. Its arguments then stand for the operands of the call,
  /// and nothing that it computes is a symbol.
  void enterCall(Frame frame) { frames.push_back(frame); }
  void leaveCall();
  /// The outermost call first.
  llvm::ArrayRef<Frame> getFrames() const { return frames; }
  /// What the calls pass for `value`, if it is an argument; else `value`.
  mlir::Value getActual(mlir::Value value) const;
  /// Whether a callee that is entered defines `value`.
  bool isInCallee(mlir::Value value) const;

  /// Of the loops that are entered.
  const poly::Ranges &getRanges() const { return ranges; }

  poly::Expr read(mlir::Value value, bool isUnsigned = false);

  /// A lower bound is the greatest of the results, an upper bound the least.
  std::vector<poly::Expr> readBound(mlir::Value value, BoundSide side,
                                    bool isUnsigned = false);

  /// These give nothing for what is not quasi-affine, or has a constant that
  /// does not fit in 64 bits. For a model, they give nothing with a datum.
  /// @{
  std::optional<poly::Expr> read(mlir::AffineExpr expr, unsigned numDims,
                                 mlir::ValueRange operands);
  std::optional<std::vector<poly::Expr>> read(mlir::AffineMap map,
                                              mlir::ValueRange operands);
  std::optional<poly::Clause> read(mlir::IntegerSet set,
                                   mlir::ValueRange operands);
  std::optional<poly::Expr> readAffine(mlir::OpFoldResult value);
  /// Where `region` runs, if it is a branch of an `affine.if`.
  std::optional<poly::Clause> readBranch(mlir::Region &region);
  /// @}

  /// `value` where it is within the bounds of a buffer, which it is wherever an
  /// access uses it. Sets `mayWrap` if that holds only up to a multiple of 2^w
  /// that is the same throughout the nest.
  std::optional<poly::Expr> readSubscript(mlir::Value value, bool &mayWrap);

  /// Where the `i1` has the value `outcome`. It may have data for a raise.
  BranchTest readTest(mlir::Value test, bool outcome);

  /// Where `region` runs, once its operation is reached.
  BranchTest readTest(mlir::Region &region);

  /// If `expr` is a parameter only since arithmetic of `type` may wrap, what it
  /// is congruent to; else `expr`.
  poly::Expr ignoreWrapping(const poly::Expr &expr, mlir::Type type) const;

  /// Whether `expr` has no datum.
  static bool isAffine(const poly::Expr &expr);

  /// Whether `value` is defined outside the anchor.
  bool isOutside(mlir::Value value) const;

  /// Whether it is, or can be computed before the anchor.
  bool isInvariant(mlir::Value value);

  /// Equal computations share a parameter.
  poly::Expr addSymbol(Symbol symbol);

  /// By the positions of their parameters.
  llvm::ArrayRef<Symbol> getSymbols() const { return symbols; }

  /// Of a symbol or a datum.
  const Symbol &getParameter(unsigned position) const {
    return position < kFirstDatum ? symbols[position]
                                  : data[position - kFirstDatum];
  }

  /// What holds of the symbols, whatever the input.
  poly::Condition facts;
  /// If set, what is known of a value at the anchor, beyond how it is computed.
  std::function<Interval(mlir::Value, bool isUnsigned)> findKnownRange;

private:
  static constexpr unsigned kFirstDatum = 1 << 24;

  /// A value of `w` bits equals `form` modulo 2^w.
  struct Reading {
    Extremum form;
    /// Whether `form` is the value as a signed integer. True if it has several
    /// terms.
    bool isExact;
  };

  Reading readModular(mlir::Value value);
  Extremum readExtremum(mlir::Value value, bool isUnsigned);
  std::optional<poly::Expr> readTerm(mlir::AffineExpr expr, unsigned numDims,
                                     mlir::ValueRange operands);
  poly::Expr toParameter(mlir::Value value, bool isUnsigned);
  void learnFacts(mlir::Value value, const poly::Expr &parameter);
  bool isWithin(const Extremum &form, const Interval &range) const;
  bool isNatural(const Extremum &form) const {
    return isWithin(form, {0, Interval::kNone});
  }
  unsigned widthOf(mlir::Value value) const {
    return getWidth(value.getType(), indexWidth);
  }

  // In IndexArithmetic.cpp.
  std::optional<Reading> compute(mlir::OpResult result);
  std::optional<Reading> computeSum(mlir::Operation *op, llvm::StringRef name);
  std::optional<Reading> computeCast(mlir::Operation *op, bool isUnsigned);
  std::optional<Reading> computeSelect(mlir::Operation *op);
  std::optional<poly::Expr> computeQuotient(mlir::Operation *op,
                                            llvm::StringRef name);
  std::optional<poly::Expr> computeSignedQuotient(mlir::Operation *select,
                                                  const poly::Constraint &test);

  mlir::Operation *anchor;
  /// That of the anchor. It stays if a raise replaces the anchor.
  mlir::Region *top;
  Purpose purpose;
  unsigned indexWidth;
  poly::Ranges ranges;
  llvm::SmallVector<Symbol, 0> symbols, data;
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, poly::Expr> parameters;
  llvm::DenseMap<mlir::Value, Reading> readings;
  llvm::DenseMap<mlir::Value, bool> invariants;
  /// The counters of unsigned loops.
  llvm::DenseSet<mlir::Value> unsignedCounters;
  llvm::SmallVector<Frame, 0> frames;
  unsigned chainLength = 0;
};

/// The size that `value` reads, if it is a `memref.dim` of a memref whose type
/// or defining operation states it.
mlir::OpFoldResult resolveDim(mlir::Value value);

/// `expr` with loops as dimensions and parameters as symbols.
mlir::AffineExpr toAffineExpr(const poly::Expr &expr,
                              mlir::MLIRContext *context);

/// The reverse. Nothing if `expr` is not quasi-affine.
std::optional<poly::Expr> fromAffineExpr(mlir::AffineExpr expr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_ANALYSIS_INDEXREADER_H
