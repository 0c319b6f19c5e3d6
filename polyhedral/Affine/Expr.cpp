#include "polyhedral/Affine/Expr.h"

#include <algorithm>
#include <numeric>

using namespace polyperfect::poly;

template <typename T>
static int order(T a, T b) {
  return int(a > b) - int(a < b);
}

/// Orders terms without regard to their coefficients.
static int compareAtoms(const Expr::Term &a, const Expr::Term &b) {
  if (a.kind != b.kind)
    return order(a.kind, b.kind);
  if (a.number != b.number || a.isVariable())
    return order(a.number, b.number);
  return a.dividend->compare(*b.dividend);
}

Expr Expr::loop(unsigned position) {
  return Expr(Term{Kind::Loop, position, nullptr, 1});
}

Expr Expr::parameter(unsigned position) {
  return Expr(Term{Kind::Parameter, position, nullptr, 1});
}

unsigned Expr::depth() const {
  unsigned deepest = 0;
  for (const Term &term : sum)
    if (term.dividend)
      deepest = std::max(deepest, term.dividend->depth());
    else if (term.kind == Kind::Loop)
      deepest = std::max(deepest, unsigned(term.number) + 1);
  return deepest;
}

bool Expr::uses(Kind kind, unsigned position) const {
  return std::any_of(sum.begin(), sum.end(), [&](const Term &term) {
    return term.dividend ? term.dividend->uses(kind, position)
                         : term.kind == kind && term.number == position;
  });
}

bool Expr::hasDivision() const { return !sum.empty() && sum.back().dividend; }

bool Expr::hasConstantFrom(int64_t least) const {
  return std::abs(offset) >= least ||
         std::any_of(sum.begin(), sum.end(), [&](const Term &term) {
           return std::abs(term.coefficient) >= least ||
                  (term.dividend && term.dividend->hasConstantFrom(least));
         });
}

void Expr::forEachVariable(
    const std::function<void(const Term &)> &visit) const {
  for (const Term &term : sum)
    if (term.dividend)
      term.dividend->forEachVariable(visit);
    else
      visit(term);
}

Expr Expr::plus(const Expr &other, int64_t factor) const {
  Expr result(addProduct(offset, other.offset, factor));
  result.sum.reserve(sum.size() + other.sum.size());
  auto mine = sum.begin();
  for (Term term : other.sum) {
    while (mine != sum.end() && compareAtoms(*mine, term) < 0)
      result.sum.push_back(*mine++);
    bool isShared = mine != sum.end() && compareAtoms(*mine, term) == 0;
    term.coefficient = addProduct(isShared ? (mine++)->coefficient : 0,
                                  term.coefficient, factor);
    if (term.coefficient != 0)
      result.sum.push_back(std::move(term));
  }
  result.sum.insert(result.sum.end(), mine, sum.end());
  return result;
}

Expr Expr::floorDiv(int64_t divisor) const {
  Expr whole;
  Expr rest(offset);
  int64_t common = divisor;
  for (Term term : sum) {
    if (term.coefficient % divisor == 0) {
      term.coefficient /= divisor;
      whole.sum.push_back(std::move(term));
    } else {
      common = std::gcd(common, term.coefficient);
      rest.sum.push_back(std::move(term));
    }
  }
  rest.offset = floorOf(offset, common);
  if (rest.isConstant())
    return whole + rest;
  for (Term &term : rest.sum)
    term.coefficient /= common;
  return whole + Expr(Term{Kind::FloorDiv, divisor / common,
                           std::make_shared<Expr>(std::move(rest)), 1});
}

Expr Expr::ceilDiv(int64_t divisor) const {
  return (*this + (divisor - 1)).floorDiv(divisor);
}

Expr Expr::mod(int64_t divisor) const {
  Expr rest(modOf(offset, divisor));
  for (const Term &term : sum)
    if (term.coefficient % divisor != 0)
      rest.sum.push_back(term);
  if (rest.isConstant())
    return rest;
  return Expr(
      Term{Kind::Mod, divisor, std::make_shared<Expr>(std::move(rest)), 1});
}

Expr Expr::rewrite(
    const std::function<Expr(Kind, unsigned)> &replacement) const {
  Expr result(offset);
  for (const Term &term : sum) {
    Expr atom = term.dividend ? term.dividend->rewrite(replacement)
                              : replacement(term.kind, unsigned(term.number));
    if (term.kind == Kind::FloorDiv)
      atom = atom.floorDiv(term.number);
    else if (term.kind == Kind::Mod)
      atom = atom.mod(term.number);
    result = result.plus(atom, term.coefficient);
  }
  return result;
}

static bool isCounter(const Expr &expr, int64_t position) {
  const std::vector<Expr::Term> &terms = expr.terms();
  return expr.constant() == 0 && terms.size() == 1 &&
         terms[0].kind == Expr::Kind::Loop && terms[0].number == position &&
         terms[0].coefficient == 1;
}

/// Most substitutions leave most counters as they are.
static bool isUnaffected(const Expr &expr, const std::vector<Expr> &loops) {
  return std::all_of(expr.terms().begin(), expr.terms().end(),
                     [&](const Expr::Term &term) {
                       if (term.dividend)
                         return isUnaffected(*term.dividend, loops);
                       return term.kind == Expr::Kind::Parameter ||
                              size_t(term.number) >= loops.size() ||
                              isCounter(loops[term.number], term.number);
                     });
}

Expr Expr::substitute(const std::vector<Expr> &loops) const {
  if (isUnaffected(*this, loops))
    return *this;
  return rewrite([&](Kind kind, unsigned position) {
    if (kind == Kind::Parameter)
      return parameter(position);
    return position < loops.size() ? loops[position] : loop(position);
  });
}

int64_t Expr::evaluate(const std::vector<int64_t> &loops,
                       const std::vector<int64_t> &parameters) const {
  int64_t result = offset;
  for (const Term &term : sum) {
    int64_t atom = 0;
    if (term.isVariable())
      atom = (term.kind == Kind::Loop ? loops : parameters).at(term.number);
    else
      atom = (term.kind == Kind::Mod ? modOf : floorOf)(
          term.dividend->evaluate(loops, parameters), term.number);
    result = addProduct(result, atom, term.coefficient);
  }
  return result;
}

int Expr::compare(const Expr &other) const {
  int terms = compareTerms(other);
  return terms != 0 ? terms : order(offset, other.offset);
}

int Expr::compareTerms(const Expr &other) const {
  if (sum.size() != other.sum.size())
    return order(sum.size(), other.sum.size());
  for (size_t k = 0; k < sum.size(); ++k) {
    if (int atoms = compareAtoms(sum[k], other.sum[k]))
      return atoms;
    if (sum[k].coefficient != other.sum[k].coefficient)
      return order(sum[k].coefficient, other.sum[k].coefficient);
  }
  return 0;
}

std::string Expr::str() const {
  std::string text;
  auto append = [&](int64_t coefficient, const std::string &atom) {
    std::string digits = std::to_string(coefficient).substr(coefficient < 0);
    if (!text.empty())
      text += coefficient < 0 ? " - " : " + ";
    else if (coefficient < 0)
      text += "-";
    if (atom.empty())
      text += digits;
    else
      text += digits == "1" ? atom : digits + "*" + atom;
  };
  for (const Term &term : sum) {
    std::string number = std::to_string(term.number);
    if (term.isVariable())
      append(term.coefficient, (term.kind == Kind::Loop ? "i" : "p") + number);
    else if (term.kind == Kind::FloorDiv)
      append(term.coefficient,
             "floor((" + term.dividend->str() + ")/" + number + ")");
    else
      append(term.coefficient,
             "((" + term.dividend->str() + ") mod " + number + ")");
  }
  if (offset != 0 || text.empty())
    append(offset, "");
  return text;
}

std::vector<Expr> polyperfect::poly::loopCounters(unsigned depth) {
  std::vector<Expr> counters;
  counters.reserve(depth);
  for (unsigned position = 0; position < depth; ++position)
    counters.push_back(Expr::loop(position));
  return counters;
}
