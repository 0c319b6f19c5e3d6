#include "polyhedral/Analysis/Parallelism.h"

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Stages/Expand.h"

#include <algorithm>
#include <set>

using namespace polyperfect;
using namespace polyperfect::poly;

Request poly::restrictForParallel(Request request, const Scop &scop) {
  for (const Parallelism &loop : scop.parallelism) {
    if (loop.kind == Parallelism::Kind::Required)
      request.carry = Carry::IterArgs;
    if (!loop.hasReduction)
      continue;
    request.statements = Statements::Sink;
    if (request.siblings != Siblings::Keep)
      request.siblings = Siblings::Concatenate;
  }
  return request;
}

namespace {

class ParallelismCheck {
public:
  ParallelismCheck(Nests &plan, const Scop &input, uint64_t maxOperations)
      : plan(plan), input(input), expanded(input), parameters(plan.parameters),
        dependences(expanded, parameters, maxOperations),
        sources(input.parallelism.size()) {
    for (const Expansion &expansion : plan.expansions)
      turnIntoArray(expansion.storage, expanded);
    std::vector<unsigned> around;
    addSources(input.root, around);
  }

  void run() {
    for (PerfectNest &nest : plan.nests)
      for (unsigned level = nest.numEnclosing; level < nest.loops.size();
           ++level)
        check(nest, level);
    for (unsigned k = 0; k < sources.size(); ++k)
      if (isRequired(k) && !sources[k].isKept && !plan.nests.empty())
        refuse(k, "no loop of the new schedule stands for it");
  }

private:
  /// A loop of the input.
  struct Source {
    const Loop *loop = nullptr;
    unsigned level = 0;
    std::set<unsigned> bodies = {};
    bool isKept = false;
  };

  void addSources(const Node &node, std::vector<unsigned> &around) {
    if (node.kind == Node::Kind::Statement)
      for (unsigned source : around)
        sources[source].bodies.insert(node.statement.id);
    if (node.isLoop()) {
      sources[node.loop.sources.front()] = {
          &node.loop, unsigned(input.enclosing.size() + around.size())};
      around.push_back(node.loop.sources.front());
    }
    for (const Node &child : node.children)
      addSources(child, around);
    if (node.isLoop())
      around.pop_back();
  }

  bool isRequired(unsigned source) const {
    return input.parallelism[source].kind == Parallelism::Kind::Required;
  }

  [[noreturn]] void refuse(unsigned source, const std::string &cause) const {
    throw Refusal("this '" + input.parallelism[source].name +
                      "' would not stay parallel: " + cause,
                  sources[source].loop);
  }

  void check(PerfectNest &nest, unsigned level) {
    const Loop &loop = nest.loops[level];
    std::vector<unsigned> vouching;
    std::optional<unsigned> required;
    for (unsigned source : loop.sources) {
      const Parallelism &own = input.parallelism[source];
      sources[source].isKept = true;
      if (own.kind != Parallelism::Kind::None)
        vouching.push_back(source);
      if (isRequired(source) && !required)
        required = source;
      if (own.isMapped && loop.sources.size() > 1)
        refuse(source,
               "it has a mapping, and would have to merge with a sibling");
      // Each of its iterations must give the reduction exactly one value.
      if (own.hasReduction &&
          (plan.nests.size() > 1 || !loop.hasSameRange(*sources[source].loop)))
        refuse(source, "it has a reduction, and its bounds would change");
      if (own.hasReduction && level != sources[source].level)
        refuse(source, "it has a reduction, and would move inwards");
    }
    if (vouching.empty())
      return;
    const char *cause = nullptr;
    if (level < nest.numOutside)
      cause = "it would hold several nests";
    else if (carriesValue(nest, level))
      cause = "a value would have to pass between its iterations";
    else if (mayRace(nest, level, vouching))
      cause = "the code that must move into it may touch what its other "
              "iterations touch";
    if (cause && required)
      refuse(*required, cause);
    if (!cause)
      nest.independentLevels.push_back(level);
  }

  /// The registers of the outermost loop only hold what it reduces.
  bool carriesValue(const PerfectNest &nest, unsigned level) const {
    bool reduces = input.parallelism.front().hasReduction;
    return std::any_of(nest.carried.begin(), nest.carried.end(),
                       [&](const Carried &carried) {
                         return carried.level <= level &&
                                (!reduces || input.isPrivate(carried.storage));
                       }) ||
           std::any_of(nest.scratch.begin(), nest.scratch.end(),
                       [&](const Scratch &cells) {
                         return level < cells.firstLoop ||
                                level >=
                                    cells.firstLoop + cells.dimensions.size();
                       });
  }

  /// Whether instances of `a` and `b` in different iterations of loop `level`,
  /// and the same ones of those around it, were in different iterations of one
  /// run of `source`.
  static bool wereParallel(const Statement &a, const Statement &b,
                           unsigned level, const Source &source) {
    if (!source.bodies.count(a.id) || !source.bodies.count(b.id))
      return false;
    for (unsigned k = 0; k <= source.level; ++k)
      if (a.counters[k] != b.counters[k] ||
          (k < source.level && a.counters[k].depth() > level))
        return false;
    const Expr &counter = a.counters[source.level];
    return counter.depth() == level + 1 && !counter.hasDivision();
  }

  /// Whether two iterations of loop `level` of `nest` may touch one cell.
  bool mayRace(const PerfectNest &nest, unsigned level,
               const std::vector<unsigned> &vouching) {
    std::vector<StatementInstances> instanceSets;
    for (const Block &block : nest.blocks)
      for (const BandStatement &statement : block.statements)
        instanceSets.emplace_back(statement, nest.loops, nest.loops.size())
            .domain = iterationsOf(nest.loops) & block.guard;
    auto isShared = [&](const Access *access) {
      return !access->storage ||
             !expanded.storages[*access->storage].isRegister;
    };
    Constraint later = below(Expr::loop(level), Dependences::second(level));
    auto conflict = [&](const StatementInstances &a,
                        const StatementInstances &b) {
      for (unsigned source : vouching)
        if (wereParallel(*a.statement, *b.statement, level, sources[source]))
          return false;
      for (const auto &one : dependences.listConflicts(a, b, level))
        if (isShared(one.first) && isShared(one.second) &&
            !dependences.getProver().isEmpty(one.pairs & later))
          return true;
      return false;
    };
    bool races = true;
    dependences.getProver().getIsl().withinBudget([&] {
      races = std::any_of(
          instanceSets.begin(), instanceSets.end(),
          [&](const StatementInstances &a) {
            return std::any_of(
                instanceSets.begin(), instanceSets.end(),
                [&](const StatementInstances &b) { return conflict(a, b); });
          });
    });
    return races;
  }

  Nests &plan;
  const Scop &input;
  Scop expanded;
  Parameters parameters;
  Dependences dependences;
  std::vector<Source> sources;
};

} // namespace

void poly::checkParallelism(Nests &plan, const Scop &input,
                            uint64_t maxOperations) {
  if (!input.parallelism.empty())
    ParallelismCheck(plan, input, maxOperations).run();
}

bool poly::mustBeRectangular(const Band &band, const Scop &input,
                             const Parameters &parameters) {
  if (input.parallelism.empty() && input.nonAffineParameters.empty())
    return false;
  // The variables that no affine map may use.
  std::set<Expr> values;
  auto usesValue = [&](const std::vector<Expr> &exprs) {
    bool uses = false;
    for (const Expr &expr : exprs)
      expr.forEachVariable([&](const Expr::Term &term) {
        uses |= values.count(term.kind == Expr::Kind::Loop
                                 ? Expr::loop(term.number)
                                 : Expr::parameter(term.number)) > 0;
      });
    return uses;
  };
  for (unsigned k : input.nonAffineParameters)
    values.insert(Expr::parameter(k));
  for (unsigned k = parameters.getNumInputs(); k < parameters.size(); ++k)
    if (usesValue(parameters.getDefinition(k)->operands))
      values.insert(Expr::parameter(k));
  for (unsigned level = band.numEnclosing; level < band.depth(); ++level) {
    const Loop &loop = band.loops[level];
    std::vector<Expr> bounds = loop.lower;
    bounds.insert(bounds.end(), loop.upper.begin(), loop.upper.end());
    bool takesValues = usesValue(bounds);
    for (unsigned source : loop.sources)
      takesValues |= source < input.parallelism.size() &&
                     input.parallelism[source].takesValues;
    if (!takesValues)
      continue;
    values.insert(Expr::loop(level));
    for (const Expr &bound : bounds)
      if (bound.depth() > band.numEnclosing)
        return true;
  }
  return false;
}
