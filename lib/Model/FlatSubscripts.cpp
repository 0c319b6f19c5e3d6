#include "Model/FlatSubscripts.h"

#include "Analysis/Effects.h"
#include "Analysis/EnclosingContext.h"
#include "Analysis/Facts.h"
#include "Analysis/Polynomials.h"
#include "Analysis/Speculation.h"
#include "polyhedral/Analysis/Footprint.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <numeric>

using namespace mlir;
using namespace polyperfect;
using affine::AffineForOp;
using poly::Expr;

/// The part of `max-operations` that one subscript may take.
static constexpr uint64_t kSubscriptsPerBudget = 256;

/// `factors` without `some`; nothing unless that leaves just one.
static std::optional<Expr> findOnlyOther(const Polynomial::Factors &factors,
                                         const Polynomial::Factors &some) {
  Polynomial::Factors rest;
  std::set_difference(factors.begin(), factors.end(), some.begin(), some.end(),
                      std::back_inserter(rest));
  return rest.size() == 1 && factors.size() == some.size() + 1
             ? std::optional(rest.front())
             : std::nullopt;
}

/// The digits of `subscript` by the strides of its counters, innermost first.
/// They may still be out of their ranges.
static std::optional<Delinearized> findDigits(const Polynomial &subscript) {
  std::vector<Polynomial::Factors> strides = {{}};
  for (const auto &[factors, coefficient] : subscript.terms)
    if (!factors.empty() && coefficient.depth() > 0)
      strides.push_back(factors);
  llvm::sort(strides, [](auto &a, auto &b) { return a.size() < b.size(); });
  Delinearized parts{std::vector<Expr>(strides.size()), {}};
  for (auto [inner, outer] : llvm::zip(strides, llvm::drop_begin(strides))) {
    std::optional<Expr> size = findOnlyOther(outer, inner);
    if (!size)
      return std::nullopt;
    parts.sizes.push_back(*size);
  }
  // An invariant term goes to the greatest stride that divides it.
  for (const auto &[factors, coefficient] : subscript.terms) {
    std::optional<Expr> part;
    size_t level = strides.size();
    while (!part && level > 0) {
      const Polynomial::Factors &stride = strides[--level];
      std::optional<Expr> other = findOnlyOther(factors, stride);
      if (factors == stride)
        part = coefficient;
      else if (other && coefficient.isConstant())
        part = *other * coefficient.constant();
    }
    if (!part)
      return std::nullopt;
    parts.digits[level] = parts.digits[level] + *part;
  }
  return parts.sizes.empty() ? std::nullopt : std::optional(parts);
}

/// `3 * i * n + j` also has the size `3 * n`. Returns whether `parts` had such
/// a common factor.
static bool scaleInnermost(Delinearized &parts) {
  int64_t factor = 0;
  for (const Expr &digit : llvm::drop_begin(parts.digits)) {
    factor = std::gcd(factor, digit.constant());
    for (const Expr::Term &term : digit.terms())
      factor = std::gcd(factor, term.coefficient);
  }
  if (factor < 2)
    return false;
  for (Expr &digit : llvm::drop_begin(parts.digits))
    digit = digit.floorDiv(factor);
  parts.sizes.front() = parts.sizes.front() * factor;
  return true;
}

namespace {

/// Has a reader of its own, which sees how the invariants are related.
class Delinearizer {
public:
  Delinearizer(Operation *statement, const IndexReader &outer,
               const NestRequest &request)
      : statement(statement), request(request),
        reader(statement, nullptr, IndexReader::Purpose::Raise),
        facts(reader.getAnchor(), request.facts) {
    facts.inform(reader);
    counters = readEnclosingContext(statement, reader, around);
    for (IndexReader::Frame frame : outer.getFrames()) {
      addTestsAround(frame.call);
      reader.enterCall(frame);
    }
  }

  std::optional<Delinearized> run(Operation *op, unsigned dimension) {
    ElementAccess access = *asElementAccess(op);
    std::optional<Polynomial> subscript =
        readPolynomial(access.map.getResult(dimension), access.map.getNumDims(),
                       access.operands, reader);
    std::optional<Delinearized> parts =
        subscript ? findDigits(*subscript) : std::nullopt;
    if (!parts)
      return std::nullopt;
    addTestsAround(op);
    if (getIndexWidth(statement) == 64 &&
        !mayNotReturn(reader.getAnchor(), request.calls)) {
      findExtents();
      addUnwrappedBounds();
    }
    addKnown(poly::iterationsOf(around.enclosing) & around.context);
    addMaxima();
    addKnown(facts.describe(reader.getSymbols()));
    poly::Parameters parameters(reader.getSymbols().size());
    poly::Prover prover({}, parameters,
                        request.maxOperations / kSubscriptsPerBudget + 1);
    bool isProved = poly::tryToProve(prover, [&] {
      return (normalize(*parts, prover) ||
              (scaleInnermost(*parts) && normalize(*parts, prover))) &&
             (subscript->isExact || cannotWrap(*parts, prover));
    });
    return isProved ? parts : std::nullopt;
  }

  ArrayRef<Symbol> getSymbols() const { return reader.getSymbols(); }

private:
  void addKnown(const poly::Condition &condition) {
    for (const poly::Clause &clause : condition.clauses())
      if (llvm::all_of(clause.constraints, [](const poly::Constraint &one) {
            return IndexReader::isAffine(one.expr);
          }))
        known.add(clause);
  }

  void addTestsAround(Operation *op) {
    for (; op != statement && !isa<FunctionOpInterface>(op->getParentOp());
         op = op->getParentOp())
      addKnown(reader.readTest(*op->getParentRegion()).condition);
  }

  /// A trip count, or a size that was clamped, is a maximum.
  void addMaxima() {
    for (size_t k = 0, count = getSymbols().size(); k < count; ++k) {
      Operation *op = getSymbols()[k].value.getDefiningOp();
      std::vector<Expr> sides;
      if (isa_and_present<affine::AffineMaxOp>(op))
        sides =
            reader.read(getComputedMap(op), op->getOperands()).value_or(sides);
      else if (isa_and_present<arith::MaxSIOp>(op))
        sides = {reader.read(op->getOperand(0)),
                 reader.read(op->getOperand(1))};
      if (sides.empty() || getSymbols()[k].isUnsigned)
        continue;
      std::vector<poly::Constraint> cases;
      for (const Expr &side : sides) {
        addKnown(poly::atLeast(Expr::parameter(k), side));
        cases.push_back(poly::atMost(Expr::parameter(k), side));
      }
      addKnown(poly::Clause::anyOf(cases));
    }
  }

  /// A bound such as `n - 1` has not wrapped around, if its loop runs to its
  /// end.
  void addUnwrappedBounds() {
    const poly::Ranges &ranges = reader.getRanges();
    for (const poly::Loop &loop : around.enclosing) {
      if (loop.lower.size() != 1 || loop.upper.size() != 1)
        continue;
      const Expr &upper = loop.upper.front();
      Expr sum =
          reader.ignoreWrapping(upper, IndexType::get(statement->getContext()));
      Interval reached = ranges.of(loop.lower.front()) +
                         Interval{0, poly::kMaxIterations} * loop.step;
      // The two differ by a multiple of 2^64.
      Interval::End most = (Interval::End(1) << 64) - 1;
      if (Interval{-most, most}.contains(ranges.of(sum) + reached * -1))
        addKnown(poly::equal(upper, sum));
    }
  }

  /// Brings each digit into its range, as for `i * n + j + n`.
  bool normalize(Delinearized &parts, poly::Prover &prover) const {
    for (auto [level, size] : llvm::enumerate(parts.sizes)) {
      Expr &digit = parts.digits[level];
      static constexpr int64_t kCarries[] = {0, 1, -1, 2, -2};
      const int64_t *carry =
          llvm::find_if(kCarries, [&, &size = size](int64_t rows) {
            Expr rest = digit - size * rows;
            return prover.implies(known, poly::atLeast(rest, 0)) &&
                   prover.implies(known, poly::below(rest, size));
          });
      if (carry == std::end(kCarries))
        return false;
      digit = digit - size * *carry;
      parts.digits[level + 1] = parts.digits[level + 1] + *carry;
    }
    return true;
  }

  /// Adds the chains from `loop` down. `lows` and `highs` are the ends of the
  /// counters of the loops before it in the chain.
  void addChains(AffineForOp loop, unsigned level, std::vector<Expr> chain,
                 std::vector<Expr> lows, std::vector<Expr> highs) {
    poly::Loop range = readRange(loop, reader);
    bool isInvariant = !range.lower.empty() && !range.upper.empty();
    for (const Expr &bound : llvm::concat<Expr>(range.lower, range.upper)) {
      if (!IndexReader::isAffine(bound))
        return;
      isInvariant &= bound.depth() == 0;
    }
    if (range.lower.size() == 1 && range.upper.size() == 1 && range.step == 1) {
      Expr trips = range.upper.front() - range.lower.front();
      Expr twice = trips.substitute(lows) + trips.substitute(highs);
      if (twice.depth() == 0 && (isInvariant || !trips.hasDivision())) {
        chain.push_back(twice);
        chains.push_back(chain);
      }
      lows[level] = range.lower.front();
      highs[level] = range.upper.front() - 1;
    }
    if (isInvariant && loop->isAncestor(statement))
      for (AffineForOp child : loop.getOps<AffineForOp>())
        addChains(child, level + 1, chain, lows, highs);
  }

  /// Finds the chains of loops that run to their ends whenever the access runs.
  /// All but the last loop of a chain have invariant bounds and are around the
  /// access. So the run has at least the product of their mean trip counts.
  void findExtents() {
    std::vector<Expr> all = poly::loopCounters(counters.size() + 1);
    for (auto [level, counter] : llvm::enumerate(counters))
      if (AffineForOp loop = affine::getForInductionVarOwner(counter);
          loop && !isa<AffineForOp>(loop->getParentOp()))
        addChains(loop, level, {}, all, all);
  }

  /// Whether the product of the greatest of each of `factors` is at most
  /// `slack` times that of the trip counts of `chain`, each taken to be at
  /// least 1.
  bool isCovered(ArrayRef<std::vector<Expr>> factors, std::vector<Expr> chain,
                 int64_t slack, poly::Prover &prover) const {
    if (factors.empty() || slack == 0)
      return slack > 0;
    // A small factor needs no loop.
    chain.emplace_back(2);
    for (size_t k = 0; k < chain.size(); ++k)
      for (auto [times, plus] : {std::pair(1, 2), {2, 6}, {4, 8}}) {
        Expr limit = chain[k] * times + 2 * plus;
        if (!llvm::all_of(factors.front(), [&](const Expr &factor) {
              return prover.implies(known, poly::atMost(factor * 2, limit));
            }))
          continue;
        std::vector<Expr> rest = chain;
        rest.erase(rest.begin() + std::ptrdiff_t(k));
        if (isCovered(factors.drop_front(), rest, slack / (times + plus),
                      prover))
          return true;
        break;
      }
    return false;
  }

  /// A subscript that wraps into the bounds of a buffer, which has fewer than
  /// 2^62 elements, is beyond 3 * 2^62. That takes rows so many and so long
  /// that the loops over them would run for too many iterations.
  bool cannotWrap(const Delinearized &parts, poly::Prover &prover) const {
    constexpr int64_t kSlack =
        3 * ((int64_t(1) << 62) / poly::kMaxIterations) - 1;
    const Expr &row = parts.digits.back();
    std::vector<std::vector<Expr>> factors = {{row + 1, -row + 1}};
    for (const Expr &size : parts.sizes)
      factors.push_back({size});
    return llvm::any_of(chains, [&](const std::vector<Expr> &chain) {
      return isCovered(factors, chain, kSlack, prover);
    });
  }

  Operation *statement;
  const NestRequest &request;
  IndexReader reader;
  Facts facts;
  poly::Scop around;
  SmallVector<Value> counters;
  /// What holds wherever the access runs.
  poly::Condition known;
  /// For each loop of a chain, twice its mean trip count.
  std::vector<std::vector<Expr>> chains;
};

} // namespace

std::optional<Delinearized>
polyperfect::delinearize(Operation *access, unsigned dimension,
                         Operation *statement, IndexReader &reader,
                         const NestRequest &request) try {
  ElementAccess element = *asElementAccess(access);
  if (!mayHaveProduct(element.map.getResult(dimension),
                      element.map.getNumDims(), element.operands, reader))
    return std::nullopt;
  Delinearizer delinearizer(statement, reader, request);
  std::optional<Delinearized> parts = delinearizer.run(access, dimension);
  if (!parts)
    return std::nullopt;
  for (Expr &expr : llvm::concat<Expr>(parts->digits, parts->sizes)) {
    expr = expr.rewrite([&](Expr::Kind kind, unsigned position) {
      if (kind == Expr::Kind::Loop)
        return Expr::loop(position);
      const Symbol &symbol = delinearizer.getSymbols()[position];
      return reader.read(symbol.value, symbol.isUnsigned);
    });
    if (!IndexReader::isAffine(expr))
      return std::nullopt;
  }
  std::reverse(parts->digits.begin(), parts->digits.end());
  std::reverse(parts->sizes.begin(), parts->sizes.end());
  return parts;
} catch (const poly::Overflow &) {
  return std::nullopt;
}
