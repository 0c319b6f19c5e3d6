#include "Report/Describe.h"

#include "Analysis/SizeNames.h"
#include "Report/DescribeGuard.h"
#include "Report/Projection.h"
#include "Report/ReportFile.h"
#include "Report/Sizes.h"
#include "Report/Tiles.h"
#include "polyhedral/Cost/Count.h"
#include "polyhedral/Schedule/ScheduleTree.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

#include <set>

using namespace polyperfect;
using namespace polyperfect::report;
using poly::Expr;

/// About how many expressions the counts of one sample may evaluate.
static constexpr int64_t kMaxSampleEvaluations = 200'000;

static constexpr int64_t kSampleSizes[] = {4, 8, 32};
static constexpr int64_t kPictureSize = 8;

std::optional<Place> report::toPlace(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!place)
    return std::nullopt;
  return Place{place.getFilename().str(), place.getLine(), place.getColumn()};
}

static std::vector<std::string> print(const std::vector<Expr> &exprs) {
  auto texts = llvm::map_range(exprs, std::mem_fn(&Expr::str));
  return {texts.begin(), texts.end()};
}

/// As "i1 <= i0 - 2": the innermost counter stands alone, if there is one.
static std::string print(const poly::Constraint &constraint) {
  const Expr &expr = constraint.expr;
  if (expr.isConstant())
    return poly::Condition(constraint).isNever() ? "false" : "true";
  const Expr::Term &subject =
      *std::max_element(expr.terms().begin(), expr.terms().end(),
                        [](const auto &a, const auto &b) {
                          return Expr(a).depth() < Expr(b).depth();
                        });
  int64_t sign = subject.coefficient < 0 ? -1 : 1;
  const char *relation = sign < 0 ? " <= " : " >= ";
  return (Expr(subject) * sign).str() +
         (constraint.isEquality ? " = " : relation) +
         ((Expr(subject) - expr) * sign).str();
}

static std::string print(const poly::Condition &condition) {
  std::vector<std::string> clauses;
  for (const poly::Clause &clause : condition.clauses()) {
    std::string all =
        llvm::join(llvm::map_range(clause.constraints,
                                   [](const auto &one) { return print(one); }),
                   " and ");
    clauses.push_back(clause.isNegated ? "not (" + all + ")" : all);
  }
  return clauses.empty() ? "true" : llvm::join(clauses, " and ");
}

/// `[p0, ...] -> { name[i0, ...] : condition }`
static std::string printSet(const std::string &name, unsigned depth,
                            const poly::Condition &condition) {
  std::set<Expr> used;
  forEachParameter(condition,
                   [&](unsigned k) { used.insert(Expr::parameter(k)); });
  std::string parameters =
      llvm::join(print(std::vector(used.begin(), used.end())), ", ");
  return (used.empty() ? "" : "[" + parameters + "] -> ") + "{ " + name + "[" +
         llvm::join(print(poly::loopCounters(depth)), ", ") +
         "] : " + print(condition) + " }";
}

/// Whether loop `level` has the values of the input's loop `inputLevel`.
static bool isUnchanged(const poly::PerfectNest &perfect, unsigned level,
                        unsigned inputLevel) {
  for (const poly::Block &block : perfect.blocks)
    for (const poly::BandStatement &statement : block.statements)
      if (statement.level > level &&
          (inputLevel >= statement.counters.size() ||
           statement.counters[inputLevel] != Expr::loop(level)))
        return false;
  return true;
}

namespace {

class Describer {
public:
  Describer(const NestModel &model, const poly::Plan &plan,
            llvm::StringRef path, ValueNamer nameValue)
      : model(model), plan(plan), path(path), nameValue(nameValue),
        input(model.scop),
        sizeNames(nameSizes(model.symbols, plan.parameters.size())) {}

  Nest run() {
    Nest nest;
    nest.isRescheduled = plan.hasNewOrder();
    nest.scheduleBefore = plan.refusal ? printSchedule() : plan.scheduleBefore;
    nest.context = print(model.scop.context);
    nest.stages = plan.stages;
    for (auto [k, size] : llvm::enumerate(sizeNames))
      nest.parameters.push_back(
          {Expr::parameter(k).str(), defineParameter(k), size});
    nest.nominal = toSample(getNominalSizes(input));
    for (unsigned id = 0; id < input.instanceSets.size(); ++id)
      nest.statements.push_back(describeStatement(id));
    if (plan.refusal)
      return nest;
    if (!path.empty())
      for (int64_t wish : kSampleSizes)
        if (std::optional<Sizing> sizing = findSizing(wish))
          sizings.push_back(std::move(*sizing));
    for (const poly::PerfectNest &perfect : plan.nests)
      nest.perfectNests.push_back(describeNest(perfect, nest));
    for (auto [perfect, schedule] :
         llvm::zip(nest.perfectNests, plan.schedulesAfter))
      perfect.schedule = schedule;
    return nest;
  }

private:
  struct Sizing {
    /// Of the parameters that matter.
    std::map<unsigned, int64_t> sizes;
    /// Of all parameters.
    std::vector<int64_t> values;
  };

  /// A plan that is declined holds no tree.
  std::string printSchedule() const {
    poly::Parameters parameters(model.scop.numParameters);
    poly::Prover prover(model.scop.context, parameters, kMaxSampleOperations);
    std::string text;
    prover.getIsl().withinBudget([&] {
      text = poly::toYaml(
          poly::buildSchedule(input.root, model.scop.enclosing, prover));
    });
    return text;
  }

  std::string defineParameter(unsigned position) const {
    if (position >= model.symbols.size()) {
      const auto *derived = plan.parameters.getDefinition(position);
      return (derived->isMaximum ? "max(" : "min(") +
             llvm::join(print(derived->operands), ", ") + ")";
    }
    const Symbol &symbol = model.symbols[position];
    return symbol.value ? nameValue(symbol.value) : symbol.printTerm();
  }

  Statement describeStatement(unsigned id) const {
    const StatementCode &code = model.code[id];
    const InputTree::StatementInstances &instances = input.instanceSets[id];
    std::string name = poly::nameOf({id});
    std::vector<std::string> operations;
    operations.reserve(code.ops.size());
    for (mlir::Operation *op : code.ops)
      operations.push_back(op->getName().getStringRef().str());
    return {name,
            instances.role,
            toPlace(code.ops.empty() ? code.location : code.ops[0]->getLoc()),
            std::move(operations),
            printSet(name, instances.depth, instances.domain),
            !code.predicates.empty()};
  }

  std::optional<Sizing> findSizing(int64_t wish) const try {
    std::map<unsigned, int64_t> sizes = chooseSizes(input, wish);
    std::vector<int64_t> inputs(model.scop.numParameters, wish);
    for (auto [position, size] : sizes)
      inputs[position] = size;
    return Sizing{sizes, plan.parameters.evaluate(inputs)};
  } catch (const poly::QuotaSpent &) {
    return std::nullopt;
  } catch (const poly::Overflow &) {
    return std::nullopt;
  }

  static Sample toSample(const std::map<unsigned, int64_t> &sizes) {
    Sample sample;
    for (auto [position, size] : sizes)
      sample.sizes.emplace_back(Expr::parameter(position).str(), size);
    return sample;
  }

  PerfectNest describeNest(const poly::PerfectNest &perfect,
                           const Nest &whole) const {
    PerfectNest nest;
    nest.entry = print(perfect.entry);
    for (auto [level, loop] : llvm::enumerate(perfect.loops))
      nest.loops.push_back({Expr::loop(level).str(), print(loop.lower),
                            print(loop.upper), loop.step,
                            level < perfect.numEnclosing});
    placeStatements(perfect, whole, nest);
    for (poly::Carried carried : perfect.carried) {
      mlir::Value value = model.storageValues[carried.storage];
      nest.carried.push_back(
          {nameValue(value),
           llvm::to_string(model.getScalarType(carried.storage)),
           Expr::loop(carried.level).str()});
    }
    nest.guardConstraints = poly::countConstraints(perfect.body);
    for (const Sizing &sizing : sizings) {
      Sample sample = toSample(sizing.sizes);
      if (!nest.samples.empty() && nest.samples.back().sizes == sample.sizes)
        continue;
      if (std::optional<poly::Counts> counts =
              poly::countExactly(perfect, model.scop.context, sizing.values,
                                 kMaxSampleEvaluations))
        sample.counts = {counts->iterations, counts->idle};
      nest.samples.push_back(std::move(sample));
    }
    if (isHtml(path))
      draw(perfect, nest);
    return nest;
  }

  static PlacedStatement place(const poly::PerfectNest &perfect,
                               const poly::BandStatement &statement,
                               const char *placement, unsigned depth,
                               const poly::Block &block) {
    std::string name = poly::nameOf(statement);
    poly::Condition hull =
        poly::iterationsOf(perfect.loops, depth) & perfect.entry;
    return {name, placement, printSet(name, depth, hull & block.required),
            print(block.guard),
            name + "[" + llvm::join(print(statement.counters), ", ") + "]"};
  }

  void placeStatements(const poly::PerfectNest &perfect, const Nest &whole,
                       PerfectNest &nest) const {
    for (const poly::BandStatement &start : perfect.starts)
      nest.statements.push_back(
          place(perfect, start, "on-entry", start.level, {}));
    nest.leastConstraints = perfect.guardLog.leastConstraints;
    poly::GuardPricer pricer(perfect, model.scop, plan.parameters);
    nest.guardArea = pricer.price(perfect.body, GuardCost::Area);
    nest.guardExecutions = pricer.price(perfect.body, GuardCost::Executions);
    for (auto [k, block] : llvm::enumerate(perfect.blocks)) {
      bool isGuarded = !block.required.isAlways();
      if (isGuarded) {
        nest.guards.push_back(describeGuard(perfect, k, whole, pricer));
        nest.rejectedAnswers += !nest.guards.back().rejection.empty();
      }
      for (const poly::BandStatement &statement : block.statements) {
        nest.statements.push_back(place(
            perfect, statement, statement.runsOnce() ? "once" : "repeated",
            perfect.loops.size(), block));
        if (isGuarded)
          nest.statements.back().guardId = nest.guards.back().id;
      }
    }
  }

  /// Such as "i0 (%arg1)".
  static std::string annotate(const Expr &variable, const std::string &origin) {
    return variable.str() + (origin.empty() ? "" : " (" + origin + ")");
  }

  std::vector<std::string> labelLoops(const poly::PerfectNest &perfect) const {
    std::vector<std::string> labels;
    for (auto [level, loop] : llvm::enumerate(perfect.loops)) {
      std::string origin;
      if (level < perfect.numEnclosing) {
        origin = nameValue(model.enclosingCounters[level]);
      } else if (loop.sources.size() == 1) {
        mlir::affine::AffineForOp source = model.loops[loop.sources.front()];
        mlir::Value counter = source.getInductionVar();
        if (isUnchanged(perfect, level, model.levels.at(counter)))
          origin = nameValue(counter);
      }
      labels.push_back(annotate(Expr::loop(level), origin));
    }
    return labels;
  }

  void draw(const poly::PerfectNest &perfect, PerfectNest &nest) const {
    // Two tiles and a half show both a whole tile and one that is cut short.
    int64_t tile = 0;
    for (int64_t size : findTileSizes(perfect.loops))
      tile = std::max(tile, size);
    std::optional<Sizing> sizing =
        findSizing(std::max(kPictureSize, 2 * tile + tile / 2));
    nest.whyNoPicture = "the iteration space is too large or too intricate";
    if (!sizing)
      return;
    try {
      nest.picture =
          project(perfect, input, sizing->values, labelLoops(perfect));
    } catch (const poly::QuotaSpent &) {
      return;
    } catch (const poly::Overflow &) {
      return;
    }
    std::vector<std::string> sizes;
    for (auto [position, size] : sizing->sizes)
      sizes.push_back(sizeNames[position] + " = " + std::to_string(size));
    std::string at = llvm::join(sizes, ", ");
    if (!nest.picture)
      nest.whyNoPicture =
          "this nest has no iteration" + (at.empty() ? "" : " at " + at);
    else if (!at.empty())
      nest.picture->captions.push_back("Drawn at " + at + ".");
  }

  const NestModel &model;
  const poly::Plan &plan;
  llvm::StringRef path;
  ValueNamer nameValue;
  InputTree input;
  std::vector<std::string> sizeNames;
  std::vector<Sizing> sizings;
};

} // namespace

Nest report::describe(const NestModel &model, const poly::Plan &plan,
                      llvm::StringRef path, ValueNamer nameValue) {
  try {
    return Describer(model, plan, path, nameValue).run();
  } catch (const poly::Overflow &) {
    return {};
  }
}
