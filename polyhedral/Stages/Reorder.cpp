#include "polyhedral/Stages/Reorder.h"

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Stages/Expand.h"

#include <algorithm>
#include <map>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

/// A statement of the new order.
struct Occurrence {
  Statement *statement;
  /// The loops of the nest around it, outermost first.
  std::vector<Node *> path;
  Condition instances;

  const Expr &counter(unsigned level) const {
    return statement->counters[level];
  }
};
using Occurrences = std::vector<const Occurrence *>;

class Reorderer {
public:
  Reorderer(const Scop &input, std::vector<Node> trees, Prover &prover)
      : input(input), base(input.enclosing.size()), prover(prover),
        result{input, {std::move(trees), {}}}, inputLoops(input.bodies.size()) {
    Loops loops = input.enclosing;
    readInput(input.root, loops);
    std::vector<Node *> path;
    for (Node &tree : result.schedule.trees)
      collect(tree, path, iterationsOf(input.enclosing));
  }

  Reordering run() {
    std::map<unsigned, Occurrences> users;
    for (const Occurrence &occurrence : occurrences)
      for (const Access &access : accessesOf(occurrence))
        if (access.storage && input.isPrivate(*access.storage)) {
          Occurrences &known = users[*access.storage];
          if (known.empty() || known.back() != &occurrence)
            known.push_back(&occurrence);
        }
    for (Storage &storage : result.scop.storages)
      storage.isExpandable = false;
    for (const auto &[storage, all] : users)
      findScope(storage, all);
    reviseKinds(users);
    assignSources();
    result.scop.root = Statement();
    return std::move(result);
  }

private:
  void readInput(const Node &node, Loops &loops) {
    if (node.kind == Node::Kind::Statement)
      inputLoops[node.statement.id] = loops;
    if (node.isLoop())
      loops.push_back(node.loop);
    for (const Node &child : node.children)
      readInput(child, loops);
    if (node.isLoop())
      loops.pop_back();
  }

  void collect(Node &node, std::vector<Node *> &path, const Condition &outer) {
    if (!node.isLoop()) {
      node.statement.scopeCounters = loopCounters(base + path.size());
      occurrences.push_back(
          {&node.statement, path, outer & node.statement.domain});
      return;
    }
    Condition iterations = outer & iterationsOf(node.loop, base + path.size());
    path.push_back(&node);
    for (Node &child : node.children)
      collect(child, path, iterations);
    path.pop_back();
  }

  const std::vector<Access> &accessesOf(const Occurrence &occurrence) const {
    return input.bodies[occurrence.statement->id].accesses;
  }

  unsigned commonDepth(const Occurrences &all) const {
    const std::vector<Node *> &first = all.front()->path;
    auto end = first.end();
    for (const Occurrence *other : all)
      end = std::mismatch(first.begin(), end, other->path.begin(),
                          other->path.end())
                .first;
    return base + (end - first.begin());
  }

  /// The counters of a second instance, which shares the first `numShared`.
  static std::vector<Expr> secondCounters(unsigned numShared) {
    std::vector<Expr> counters = loopCounters(numShared);
    for (unsigned level = numShared; level < kMaxDepth; ++level)
      counters.push_back(Dependences::second(level));
    return counters;
  }

  /// Whether two instances that agree in the input's first `scope` counters,
  /// and in the new loops before `level`, agree in that one too.
  bool staysInOneIteration(const Occurrences &all, unsigned scope,
                           unsigned level) {
    std::vector<Expr> second = secondCounters(level);
    for (const Occurrence *a : all)
      for (const Occurrence *b : all) {
        Condition apart = below(Expr::loop(level), second[level]);
        for (unsigned k = base; k < scope; ++k)
          apart.add(equal(a->counter(k), b->counter(k).substitute(second)));
        if (!prover.isEmpty(apart) &&
            !prover.isEmpty(apart & a->instances &
                            b->instances.substitute(second)))
          return false;
      }
    return true;
  }

  /// Whether one iteration of the first `depth` new loops has instances of only
  /// one iteration of the input's first `scope`.
  bool holdsOneValue(const Occurrences &all, unsigned scope, unsigned depth) {
    std::vector<Expr> second = secondCounters(depth);
    for (const Occurrence *a : all)
      for (const Occurrence *b : all)
        for (unsigned k = base; k < scope; ++k) {
          Condition differ =
              below(a->counter(k), b->counter(k).substitute(second));
          if (!differ.isNever() &&
              !prover.isEmpty(differ & a->instances &
                              b->instances.substitute(second)))
            return false;
        }
    return true;
  }

  void findScope(unsigned storage, const Occurrences &all) {
    unsigned scope = input.scopeOf(storage), depth = base;
    for (unsigned common = commonDepth(all);
         depth < common && staysInOneIteration(all, scope, depth);)
      ++depth;
    // The dependences of one that cannot be expanded keep its values apart.
    bool isExpandable = input.storages[storage].isExpandable;
    if (depth > base && (!isExpandable || holdsOneValue(all, scope, depth)))
      result.scop.storages[storage].scope = depth;
    else if (isExpandable)
      expand(storage, inputLoops[all.front()->statement->id]);
    else
      throw Refusal("the schedule keeps a value across iterations of its "
                    "outermost loop, and no memref can hold that value");
  }

  void expand(unsigned storage, Loops loops) {
    loops.resize(input.scopeOf(storage));
    result.schedule.expansions.push_back(
        expandScalar(storage, loops, base, prover));
    turnIntoArray(storage, result.scop);
  }

  /// Later stages repeat or move a statement by its kind. That needs its
  /// results to start their lives where it stands, and its operands to stay as
  /// they are meanwhile. Any other statement now runs exactly where the
  /// schedule says.
  void reviseKinds(const std::map<unsigned, Occurrences> &users) {
    std::vector<unsigned> numPlaces(input.bodies.size());
    for (const Occurrence &occurrence : occurrences)
      ++numPlaces[occurrence.statement->id];
    std::set<unsigned> constants;
    for (const Occurrence &occurrence : occurrences) {
      StatementBody &body = result.scop.bodies[occurrence.statement->id];
      if (body.kind == StatementBody::Kind::General ||
          body.kind == StatementBody::Kind::Simple)
        continue;
      auto isInPlace = [&](const Access &access) {
        if (!access.storage || !input.storages[*access.storage].isRegister)
          return !access.writes;
        if (!access.writes)
          return body.kind != StatementBody::Kind::Start &&
                 constants.count(*access.storage) != 0;
        auto all = users.find(*access.storage);
        return all != users.end() && all->second.front() == &occurrence &&
               result.scop.scopeOf(*access.storage) ==
                   base + occurrence.path.size();
      };
      if (numPlaces[occurrence.statement->id] > 1 ||
          !std::all_of(body.accesses.begin(), body.accesses.end(), isInPlace))
        body.kind = StatementBody::Kind::General;
      else if (body.kind != StatementBody::Kind::Start)
        for (const Access &access : body.accesses)
          if (access.writes)
            constants.insert(*access.storage);
    }
  }

  /// Within each tree, an input loop goes to the innermost new loop that its
  /// counter depends on, so its location and attributes survive once.
  void assignSources() {
    std::map<const Node *, std::set<unsigned>> assigned;
    for (const Occurrence &occurrence : occurrences)
      for (const Node *loop : occurrence.path)
        assigned[occurrence.path.front()].insert(loop->loop.sources.begin(),
                                                 loop->loop.sources.end());
    for (const Occurrence &occurrence : occurrences) {
      const Loops &loops = inputLoops[occurrence.statement->id];
      for (unsigned k = base; k < loops.size(); ++k) {
        unsigned depth = std::max(occurrence.counter(k).depth(), base + 1);
        for (unsigned source : loops[k].sources)
          if (assigned[occurrence.path.front()].insert(source).second)
            occurrence.path[depth - 1 - base]->loop.sources.push_back(source);
      }
    }
  }

  const Scop &input;
  /// The number of enclosing loops.
  unsigned base;
  Prover &prover;
  Reordering result;
  /// For each statement, the loops around it in the input.
  std::vector<Loops> inputLoops;
  /// In the order of the new text.
  std::vector<Occurrence> occurrences;
};

} // namespace

Reordering poly::reorder(const Scop &scop, std::vector<Node> trees,
                         Prover &prover) {
  return Reorderer(scop, std::move(trees), prover).run();
}
