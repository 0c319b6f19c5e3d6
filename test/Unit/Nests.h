// Written and random nests for the tests.
#ifndef POLYPERFECT_TEST_UNIT_NESTS_H
#define POLYPERFECT_TEST_UNIT_NESTS_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyperfect/Options.h"

#include <random>

namespace polyperfect::poly::test {

inline const Expr i = Expr::loop(0), j = Expr::loop(1), k = Expr::loop(2);
inline const Expr n = Expr::parameter(0), m = Expr::parameter(1);

inline Node loop(const Expr &lower, const Expr &upper, std::vector<Node> body) {
  return {Loop{{lower}, {upper}}, std::move(body)};
}

using Subscripts = std::vector<std::optional<Expr>>;
inline Access reads(unsigned storage, Subscripts subscripts = {}) {
  return {storage, true, false, std::move(subscripts)};
}
inline Access writes(unsigned storage, Subscripts subscripts = {}) {
  return {storage, false, true, std::move(subscripts)};
}

/// Builds a nest of the parameters `n` and `m`. Statements and loops are
/// numbered in the order of the text.
class NestBuilder {
public:
  unsigned buffer(Origin origin = Origin::Exclusive);
  /// A register that is defined inside `scope` loops.
  unsigned value(unsigned scope, bool isExpandable = true);
  Node statement(std::vector<Access> accesses = {},
                 StatementBody::Kind kind = StatementBody::Kind::General);
  Scop finish(Node root, Condition context = {}, Loops enclosing = {});

private:
  Scop scop;
};

/// The same seed gives the same choices with every standard library.
class Random {
public:
  explicit Random(unsigned seed) : engine(seed) {}
  /// Both ends are included.
  int between(int least, int most) {
    return least + int(engine() % unsigned(most - least + 1));
  }
  bool oneIn(int count) { return between(1, count) == 1; }

  /// These use the first `depth` loops, and `n` and `m`.
  Expr variable(unsigned depth);
  Expr expr(unsigned depth);
  Clause clause(unsigned depth);
  Loop loop(unsigned depth);

private:
  std::mt19937 engine;
};

struct Features {
  bool forks = true;
  bool ifs = true;
  /// Registers and recurrences, and all kinds of statements.
  bool registers = false;
};

Scop randomNest(unsigned seed, Features features = {});

/// Calls `check` on `count` random nests, up to the first failure. Setting
/// POLYPERFECT_SEED_FACTOR multiplies the count.
void forRandomNests(unsigned count, Features features,
                    const std::function<void(const Scop &, Random &)> &check);

/// What the stages need besides the tree.
struct Analyses {
  explicit Analyses(const Scop &scop, uint64_t budget = kDefaultMaxOperations)
      : parameters(scop.numParameters),
        prover(scop.context, parameters, kDefaultMaxOperations),
        dependences(scop, parameters, budget) {}

  Parameters parameters;
  Prover prover;
  Dependences dependences;
};

/// The tree of `scop`, with its conditions absorbed.
Node treeOf(const Scop &scop);

std::string describe(const Loop &loop);
std::string describe(const Scop &scop);

} // namespace polyperfect::poly::test

#endif // POLYPERFECT_TEST_UNIT_NESTS_H
