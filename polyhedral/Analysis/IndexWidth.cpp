#include "polyhedral/Analysis/IndexWidth.h"

#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

/// What `loop` computes: its bounds, and its counter after one more step.
static std::vector<Expr> valuesOf(const Loop &loop, unsigned level) {
  std::vector<Expr> values = loop.lower;
  values.insert(values.end(), loop.upper.begin(), loop.upper.end());
  values.push_back(Expr::loop(level) + loop.step);
  return values;
}

namespace {

class WidthCheck {
public:
  WidthCheck(unsigned width, Prover &prover)
      : greatest((int64_t(1) << (width - 1)) - 1), prover(prover),
        parameters(prover.getParameters()) {}

  void run(const PerfectNest &perfect, const Scop &scop) {
    // The loops of the input that are reached wherever the current one is.
    std::vector<const Node *> originals = {&scop.root};
    for (unsigned level = 0; level < perfect.loops.size(); ++level) {
      const Loop &loop = perfect.loops[level];
      if (level == perfect.numEnclosing)
        requireAll(perfect.entry);
      bool isOriginal = level < perfect.numEnclosing;
      if (!isOriginal)
        originals = follow(originals, loop, level, isOriginal);
      std::vector<Expr> values = valuesOf(loop, level);
      for (size_t k = 0; k < values.size(); ++k) {
        if (k + 1 == values.size())
          known.add(iterationsOf(loop, level));
        isOriginal ? assume(values[k]) : require(values[k]);
      }
      assume(Expr::loop(level));
    }
    requireAll(perfect.body);
    for (const Block &block : perfect.blocks)
      for (const BandStatement &statement : block.statements)
        for (const Expr &counter : statement.counters)
          requireDividends(counter, block.allowed);
  }

private:
  /// Assumes that the bounds of `candidates` fit. If `loop` has the range of
  /// one, returns that one's child loops.
  std::vector<const Node *> follow(const std::vector<const Node *> &candidates,
                                   const Loop &loop, unsigned level,
                                   bool &isOriginal) {
    std::vector<const Node *> children;
    for (const Node *candidate : candidates) {
      for (const Expr &value : valuesOf(candidate->loop, level))
        if (!value.usesLoop(level))
          assume(value);
      if (!candidate->loop.hasSameRange(loop))
        continue;
      isOriginal = true;
      for (const Node &child : candidate->children)
        if (child.isLoop())
          children.push_back(&child);
    }
    return children;
  }

  Clause fits(const Expr &expr) const {
    return {{atMost(expr, greatest), atLeast(expr, -greatest - 1)}, false};
  }

  void assume(const Expr &expr) {
    define(expr);
    // A constant that does not fit is wrapped, which the model does not know.
    if (expr.isConstant())
      require(expr);
    known.add(fits(expr));
  }

  /// Adds all that is known of the parameters in `expr`.
  void define(const Expr &expr) {
    expr.forEachVariable([&](const Expr::Term &term) {
      if (term.kind != Expr::Kind::Parameter ||
          !defined.insert(term.number).second)
        return;
      Expr parameter = Expr::parameter(term.number);
      if (const auto *derived = parameters.getDefinition(term.number)) {
        std::vector<Constraint> cases;
        for (const Expr &operand : derived->operands) {
          require(operand);
          cases.push_back(
              (derived->isMaximum ? atMost : atLeast)(parameter, operand));
        }
        known.add(Clause::anyOf(cases));
      }
      known.add(fits(parameter));
    });
  }

  /// Sums wrap back to the right value, so only the whole, each dividend and
  /// each product must fit. MLIR lowers a product with `nsw`.
  void require(const Expr &expr, const Condition &where = {}) {
    requireDividends(expr, where);
    Condition all = fits(expr);
    for (const Expr::Term &term : expr.terms())
      if (std::abs(term.coefficient) > 1)
        all.add(fits(Expr(term)));
    if (!prover.implies(known & where, all))
      throw Overflow();
  }

  void requireDividends(const Expr &expr, const Condition &where) {
    define(expr);
    for (const Expr::Term &term : expr.terms())
      if (term.dividend)
        require(*term.dividend, where);
  }

  void requireAll(const Condition &condition) {
    for (const Clause &clause : condition.clauses())
      for (const Constraint &constraint : clause.constraints)
        require(constraint.expr);
  }

  void requireAll(const std::vector<GuardNode> &nodes) {
    for (const GuardNode &node : nodes) {
      for (const Constraint &constraint : node.test)
        require(constraint.expr);
      requireAll(node.then);
      requireAll(node.otherwise);
    }
  }

  int64_t greatest;
  Prover &prover;
  const Parameters &parameters;
  /// What holds at the current level.
  Condition known;
  std::set<int64_t> defined;
};

} // namespace

void poly::checkIndexWidth(const PerfectNest &perfect, const Scop &scop,
                           Prover &prover) {
  if (scop.indexWidth < 64)
    WidthCheck(scop.indexWidth, prover).run(perfect, scop);
}
