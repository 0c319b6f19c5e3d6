#include "Nests.h"

#include "polyhedral/Stages/AbsorbIfs.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace polyperfect::poly::test {

using Kind = StatementBody::Kind;

unsigned NestBuilder::buffer(Origin origin) {
  scop.storages.push_back({origin});
  return scop.storages.size() - 1;
}

unsigned NestBuilder::value(unsigned scope, bool isExpandable) {
  scop.storages.push_back({Origin::Exclusive, true, scope, isExpandable});
  return scop.storages.size() - 1;
}

Node NestBuilder::statement(std::vector<Access> accesses, Kind kind) {
  scop.bodies.push_back({kind, std::move(accesses)});
  return Statement{unsigned(scop.bodies.size() - 1)};
}

static void number(Node &node, unsigned depth, unsigned &numLoops) {
  if (node.kind == Node::Kind::Statement)
    node.statement.counters = loopCounters(depth);
  if (node.isLoop())
    node.loop.sources = {numLoops++};
  for (Node &child : node.children)
    number(child, depth + node.isLoop(), numLoops);
}

Scop NestBuilder::finish(Node root, Condition context, Loops enclosing) {
  unsigned numLoops = 0;
  number(root, enclosing.size(), numLoops);
  scop.enclosing = std::move(enclosing);
  scop.context = std::move(context);
  scop.numParameters = 2;
  scop.root = std::move(root);
  return scop;
}

Expr Random::variable(unsigned depth) {
  if (depth > 0 && !oneIn(3))
    return Expr::loop(between(0, int(depth) - 1));
  return Expr::parameter(between(0, 1));
}

Expr Random::expr(unsigned depth) {
  Expr result = variable(depth);
  if (oneIn(6))
    result = result * (oneIn(2) ? 2 : -1);
  if (oneIn(6))
    result = result + variable(depth);
  if (oneIn(2))
    result = result + between(-1, 2);
  if (oneIn(8))
    result = oneIn(3) ? result.mod(3) : result.floorDiv(between(2, 3));
  return result;
}

Clause Random::clause(unsigned depth) {
  Clause result({}, oneIn(3));
  do {
    Expr left = expr(depth);
    Expr right = oneIn(2) ? Expr(between(0, 2)) : variable(depth);
    auto *compare = oneIn(4) ? equal : oneIn(2) ? atLeast : atMost;
    result.constraints.push_back(compare(left, right));
  } while (result.constraints.size() < 2 && oneIn(3));
  return result;
}

Loop Random::loop(unsigned depth) {
  Loop result{{oneIn(3) ? expr(depth) : between(0, 1)},
              {oneIn(3) ? between(1, 4) : expr(depth)}};
  if (oneIn(8))
    result.lower.push_back(expr(depth));
  if (oneIn(6))
    result.upper.push_back(expr(depth));
  if (oneIn(5))
    result.step = between(2, 3);
  return result;
}

namespace {

/// Writes nests as the model of MLIR does: a register has one definition, which
/// dominates its uses, unless it is a recurrence.
class Generator {
public:
  Generator(unsigned seed, Features features)
      : random(seed), features(features) {}

  Scop generate() {
    bool overlap = random.oneIn(6);
    for (unsigned count = 0; count < kNumBuffers; ++count)
      builder.buffer(overlap && count < 2 ? Origin::Argument
                                          : Origin::Exclusive);
    Loops enclosing;
    if (random.oneIn(5))
      enclosing.push_back({{0}, {random.oneIn(2) ? Expr(2) : m}});
    Condition context;
    if (random.oneIn(4))
      context = atLeast(n, 1);
    outermost = enclosing.size();
    deepest = outermost + random.between(2, 3);
    std::optional<unsigned> result;
    if (features.registers && random.oneIn(4))
      result = builder.value(outermost, /*isExpandable=*/false);
    return builder.finish(makeLoop(outermost, {}, result), context, enclosing);
  }

private:
  static constexpr unsigned kNumBuffers = 5;

  struct Visible {
    std::vector<unsigned> values, recurrences;
  };

  unsigned anyOf(const std::vector<unsigned> &storages) {
    return storages[random.between(0, int(storages.size()) - 1)];
  }

  Access element(unsigned depth, bool isWrite) {
    unsigned buffer = random.between(0, kNumBuffers - 1);
    Subscripts subscripts = {Expr::loop(outermost)};
    if (random.oneIn(4))
      subscripts[0] = random.expr(depth);
    subscripts.emplace_back(random.oneIn(3) ? random.expr(depth)
                                            : Expr::loop(depth - 1));
    return (isWrite ? writes : reads)(buffer, subscripts);
  }

  std::vector<Access> operands(const Visible &visible) {
    std::vector<Access> accesses;
    for (int count = random.between(0, 2); count > 0; --count)
      if (!visible.values.empty())
        accesses.push_back(reads(anyOf(visible.values)));
    return accesses;
  }

  Node makeStatement(unsigned depth, Visible &visible) {
    auto kind = features.registers ? Kind(random.between(0, 3)) : Kind::General;
    std::vector<Access> accesses;
    if (kind != Kind::Load || random.oneIn(4))
      accesses = operands(visible);
    bool isProducer = kind == Kind::Load || kind == Kind::Pure;
    if (kind == Kind::Load || (!isProducer && random.oneIn(2)))
      accesses.push_back(element(depth, /*isWrite=*/false));
    if (!isProducer)
      accesses.push_back(element(depth, /*isWrite=*/true));
    if (kind == Kind::General && random.oneIn(30))
      accesses.push_back({std::nullopt});
    if (isProducer || (features.registers && random.oneIn(4))) {
      visible.values.push_back(builder.value(depth, !random.oneIn(5)));
      accesses.push_back(writes(visible.values.back()));
    }
    return builder.statement(accesses, kind);
  }

  void addStatements(unsigned depth, int least, Visible &visible,
                     std::vector<Node> &body) {
    for (int count = random.between(least, features.registers ? 2 : 1);
         count > 0; --count) {
      if (!features.ifs || !random.oneIn(8)) {
        body.push_back(makeStatement(depth, visible));
        continue;
      }
      Visible inside = visible;
      Condition condition = random.clause(depth);
      body.push_back(Node(condition, {makeStatement(depth, inside)}));
    }
  }

  void addLoop(unsigned depth, Visible &visible, std::vector<Node> &body) {
    if (!features.registers || !random.oneIn(3)) {
      body.push_back(makeLoop(depth, visible, std::nullopt));
      return;
    }
    unsigned recurrence = builder.value(depth, !random.oneIn(5));
    std::vector<Access> start;
    Kind kind = Kind::Start;
    if (!visible.recurrences.empty() && random.oneIn(2)) {
      start.push_back(reads(anyOf(visible.recurrences)));
    } else if (!visible.values.empty() && random.oneIn(2)) {
      start.push_back(reads(anyOf(visible.values)));
      kind = Kind::Simple;
    }
    start.push_back(writes(recurrence));
    body.push_back(builder.statement(start, kind));
    body.push_back(makeLoop(depth, visible, recurrence));
    visible.values.push_back(recurrence);
  }

  Node makeLoop(unsigned depth, Visible visible,
                std::optional<unsigned> recurrence) {
    Loop range = random.loop(depth++);
    if (recurrence) {
      visible.values.push_back(*recurrence);
      visible.recurrences.push_back(*recurrence);
    }
    int numLoops =
        features.forks ? random.between(depth == outermost + 1, 2) : 1;
    if (depth == deepest)
      numLoops = 0;
    else if (numLoops == 2 && depth + 1 == deepest && random.oneIn(4))
      numLoops = 3;
    std::vector<Node> body;
    addStatements(depth, numLoops == 0, visible, body);
    for (; numLoops > 0; --numLoops) {
      if (features.ifs && random.oneIn(8)) {
        Visible inside = visible;
        body.emplace_back(Condition(random.clause(depth)), std::vector<Node>());
        addLoop(depth, inside, body.back().children);
      } else {
        addLoop(depth, visible, body);
      }
      addStatements(depth, 0, visible, body);
    }
    if (recurrence) {
      std::vector<Access> yield = operands(visible);
      yield.push_back(writes(*recurrence));
      body.push_back(builder.statement(yield, Kind::Simple));
    }
    return {range, std::move(body)};
  }

  Random random;
  Features features;
  NestBuilder builder;
  unsigned outermost = 0, deepest = 0;
};

} // namespace

Scop randomNest(unsigned seed, Features features) {
  return Generator(seed, features).generate();
}

void forRandomNests(unsigned count, Features features,
                    const std::function<void(const Scop &, Random &)> &check) {
  if (const char *factor = std::getenv("POLYPERFECT_SEED_FACTOR"))
    count *= std::stoi(factor);
  for (unsigned seed = 0; seed < count && !testing::Test::HasFailure();
       ++seed) {
    Scop scop = randomNest(seed, features);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + describe(scop));
    Random random(~seed);
    EXPECT_NO_THROW(check(scop, random));
  }
}

Node treeOf(const Scop &scop) {
  Node tree = scop.root;
  absorbIfs(tree);
  return tree;
}

std::string describe(const Loop &loop) {
  auto list = [](const std::vector<Expr> &bounds) {
    std::string text;
    for (const Expr &bound : bounds)
      text += (text.empty() ? "" : ", ") + bound.str();
    return text;
  };
  return list(loop.lower) + " to " + list(loop.upper) +
         (loop.step == 1 ? "" : " step " + std::to_string(loop.step));
}

static std::string describe(const Access &access, const Scop &scop) {
  if (!access.storage)
    return " anything";
  const Storage &storage = scop.storages[*access.storage];
  std::string text = access.writes ? " writes " : " reads ";
  text += storage.isRegister                   ? "value"
          : storage.origin == Origin::Argument ? "argument"
                                               : "buffer";
  text += std::to_string(*access.storage);
  for (const std::optional<Expr> &subscript : access.subscripts)
    text += "[" + (subscript ? subscript->str() : "?") + "]";
  return text;
}

static std::string describe(const Node &node, const Scop &scop, unsigned depth,
                            const std::string &indent) {
  static const char *const kinds[] = {"general", "simple", "load", "pure",
                                      "start"};
  std::string text = indent;
  if (node.isLoop()) {
    text += "for i" + std::to_string(depth++) + " = " + describe(node.loop);
  } else if (node.kind == Node::Kind::If) {
    text += "if " + node.condition.str();
  } else {
    const StatementBody &body = scop.bodies[node.statement.id];
    text +=
        "S" + std::to_string(node.statement.id) + " " + kinds[int(body.kind)];
    for (const Access &access : body.accesses)
      text += describe(access, scop);
  }
  text += "\n";
  for (const Node &child : node.children)
    text += describe(child, scop, depth, indent + "  ");
  return text;
}

std::string describe(const Scop &scop) {
  std::string text = "given " + scop.context.str() + "\n";
  for (const Loop &outer : scop.enclosing)
    text += "inside " + describe(outer) + "\n";
  return text + describe(scop.root, scop, scop.enclosing.size(), "");
}

} // namespace polyperfect::poly::test
