#include "Raise/LoopLength.h"

#include "Analysis/Effects.h"
#include "Model/LoopTree.h"
#include "polyhedral/Analysis/ParametricBounds.h"

using namespace mlir;
using namespace polyperfect;
using poly::Expr;

/// A limit on a loop's length that comes from the range of some data is used up
/// to this many iterations. The range of an `i32` is a limit too, but no use.
static constexpr int64_t kMaxGuardedTrips = 1024;

/// An affine expression that is at least `span`, by the ranges of its data.
static std::optional<Expr> limitByRanges(const Expr &span, int64_t step,
                                         const IndexReader &reader) {
  Expr data;
  for (const Expr::Term &term : span.terms())
    if (!reader.isAffine(Expr(term)))
      data = data + Expr(term);
  Interval range = reader.getRanges().of(data);
  auto isShort = [&](const Interval &length) {
    return length.greatest / step <= kMaxGuardedTrips;
  };
  // A large constant is no use either, if the data can take most of it back.
  Interval constant{span.constant(), span.constant()};
  if (!isShort(range) ||
      !(isShort(range + constant) || isShort(range + range * -1)))
    return std::nullopt;
  return span - data +
         int64_t(std::max<Interval::End>(range.greatest, -INT64_MAX));
}

/// A limit on the length of a loop, given what that is congruent to.
static std::optional<Expr>
limitByResidue(const Expr &residue, const Dimension &dimension, Operation *loop,
               const IndexReader &reader, SymbolWriter &symbols) {
  unsigned width = getWidth(dimension.counter.getType(), getIndexWidth(loop));
  if (!reader.isAffine(residue))
    return std::nullopt;
  // Where the loop runs, its length is below 2^w.
  Interval range = reader.getRanges().of(residue);
  if (range.least >= 0)
    return residue;
  // If it is the residue plus 2^w, no run gets to its end, unless another
  // bound comes first.
  Interval::End all = Interval::End(1) << width;
  if (width != 64 || dimension.lower.size() + dimension.upper.size() > 2 ||
      !dimension.step.isConstant() ||
      dimension.step.constant() > all / 4 / poly::kMaxIterations ||
      mayNotReturn(loop))
    return std::nullopt;
  if (range.least + all >= all / 4)
    return residue;
  return residue.depth() == 0 && width == getIndexWidth(loop) &&
                 !residue.hasDivision()
             ? std::optional(symbols.wrap(residue))
             : std::nullopt;
}

/// A limit on the length of a loop that ends at the greatest of some affine
/// bounds, as one does that runs at least once.
static std::optional<Expr> limitByMaximum(const Dimension &dimension,
                                          const Expr &lower,
                                          IndexReader &reader,
                                          SymbolWriter &symbols) {
  if (!dimension.upperValue || !reader.isAffine(lower))
    return std::nullopt;
  std::vector<Expr> ends =
      reader.readBound(dimension.upperValue, BoundSide::Lower);
  if (ends.size() < 2 || !llvm::all_of(ends, IndexReader::isAffine))
    return std::nullopt;
  const poly::Ranges &ranges = reader.getRanges();
  for (const Expr &end : ends) {
    Interval::End excess = 0;
    for (const Expr &other : ends)
      excess = std::max(excess, ranges.of(other - end).greatest);
    if (excess <= 1)
      return end + int64_t(excess) - lower;
  }
  std::vector<Expr> limits;
  for (const Expr &end : ends) {
    std::vector<Expr> own = poly::upperLimits(end - lower, ranges.getLoops());
    if (own.empty() || !reader.isAffine(own.front()) ||
        !ranges.fits(own.front()))
      return std::nullopt;
    limits.push_back(own.front());
  }
  return symbols.takeGreatest(limits);
}

/// Affine limits on the upper bound less the lower one. Sets `isExact` if the
/// least of them is that difference.
static std::vector<Expr> findSpans(const Dimension &dimension, Operation *loop,
                                   IndexReader &reader, SymbolWriter &symbols,
                                   bool &isExact) {
  bool isUnsigned = comparesUnsigned(loop);
  std::vector<Expr> spans;
  Type type = dimension.counter.getType();
  Interval held =
      Interval::ofWidth(getWidth(type, getIndexWidth(loop)), isUnsigned);
  isExact = true;
  for (const Expr &upper : dimension.upper)
    for (const Expr &lower : dimension.lower) {
      std::optional<Expr> span = upper - lower;
      isExact &= reader.isAffine(*span);
      Expr unwrapped = reader.ignoreWrapping(upper, type);
      Expr residue = unwrapped - reader.ignoreWrapping(lower, type);
      if (residue.isConstant() && residue.constant() >= 0)
        span = residue;
      // A sum that can only wrap from the top gets smaller by that.
      else if (!reader.isAffine(*span) &&
               reader.getRanges().of(unwrapped).least >= held.least)
        span = unwrapped - lower;
      span = limitByRanges(*span,
                           dimension.step.isConstant()
                               ? std::max<int64_t>(dimension.step.constant(), 1)
                               : 1,
                           reader);
      if (!span && !isUnsigned)
        span = limitByMaximum(dimension, lower, reader, symbols);
      if (!span)
        span = limitByResidue(residue, dimension, loop, reader, symbols);
      if (span && !llvm::is_contained(spans, *span))
        spans.push_back(*span);
    }
  return spans;
}

/// Upper limits of the least of `spans` that are affine and use no counter.
static std::vector<Expr> findInvariantLimits(ArrayRef<Expr> spans,
                                             const IndexReader &reader) {
  std::vector<Expr> limits;
  for (const Expr &span : spans)
    for (Expr &limit : poly::upperLimits(span, reader.getRanges().getLoops()))
      if (reader.isAffine(limit))
        limits.push_back(std::move(limit));
  return limits;
}

LoopLength polyperfect::limitLength(const Dimension &dimension, Operation *loop,
                                    IndexReader &reader,
                                    SymbolWriter &symbols) {
  const Expr &step = dimension.step;
  bool isExact = false;
  std::vector<Expr> exact =
                        findSpans(dimension, loop, reader, symbols, isExact),
                    spans;
  bool isCounted = step.isConstant();
  if (!isCounted && reader.isAffine(step) && step.depth() == 0)
    if (std::vector<Expr> limits = findInvariantLimits(exact, reader);
        !limits.empty())
      if (std::optional<Expr> count = symbols.divide(limits, step)) {
        isCounted = true;
        llvm::erase_if(exact, [](const Expr &one) { return one.depth() == 0; });
        isExact &= exact.empty();
        exact.push_back(*count);
      }
  Interval lengths = Interval{0, poly::kMaxIterations} *
                     (step.isConstant() ? step.constant() : 1);
  for (const Expr &span : exact)
    if (std::optional<Expr> fitted = symbols.fit(span, lengths))
      spans.push_back(*fitted);
  isExact &= isCounted && spans.size() == exact.size();
  return {std::move(spans), isExact, isCounted};
}
