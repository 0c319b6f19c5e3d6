// How far the guards of each strategy are from the shortest ones.
#include "OptimalGuard.h"

#include "Model/NestModel.h"
#include "Transforms/Worklist.h"
#include "polyhedral/Guards/GuardStrategy.h"
#include "polyhedral/Guards/GuardTree.h"
#include "polyhedral/Plan.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/WithColor.h"

#include <map>

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::poly;
namespace cl = llvm::cl;

static cl::OptionCategory category("Benchmark options");
static cl::list<std::string> inputs(cl::Positional, cl::OneOrMore,
                                    cl::desc("FILE or FOLDER..."),
                                    cl::cat(category));
static cl::opt<std::string> settings("options", cl::desc("Options of the pass"),
                                     cl::cat(category));
static cl::opt<unsigned>
    maxCoefficient("max-coefficient", cl::init(2),
                   cl::desc("The largest coefficient that the search tries"),
                   cl::cat(category));
static cl::opt<std::string> shown(
    "show", cl::value_desc("strategy"),
    cl::desc("Print each guard of this strategy that is not the shortest"),
    cl::cat(category));

/// As it is emitted: opposite inequalities are one equality, and a block that
/// never runs is left out with its guard.
static unsigned costOf(const Condition &guard) {
  return countConstraints(underGuard(guard, {GuardNode{0}}));
}

namespace {

struct Tally {
  NamedStrategy named;
  unsigned guards = 0, constraints = 0, divisions = 0, shared = 0;
  unsigned distance = 0, longer = 0, unsettled = 0, declined = 0;
};

class Benchmark {
public:
  Benchmark() {
    for (const NamedStrategy &named : getGuardStrategies())
      tallies.push_back({named});
  }

  void measure(const WorkItem &job) {
    LoopTree tree(job.loop, job.options.siblings == Siblings::Keep);
    if (job.isSkipped || tree.isPerfect())
      return;
    auto read = buildModel(tree, job.options.distinctArgs);
    const auto *model = std::get_if<NestModel>(&read);
    for (Tally &tally : tallies) {
      PerfectionOptions options = job.options;
      options.guards = tally.named.name;
      Plan plan;
      if (model)
        plan = makePlan(model->scop, options);
      tally.declined += !model || plan.refusal;
      for (const PerfectNest &perfect : plan.nests) {
        tally.shared += countConstraints(perfect.body);
        for (const poly::Block &block : perfect.blocks)
          record(tally, block, perfect, plan, model->scop, job.loop->getLoc());
      }
    }
  }

  void print() {
    for (auto &[key, problem] : problems)
      compare(problem);
    llvm::outs() << "| Strategy | Guards | Constraints | Divisions | After "
                    "sharing | Distance | Guards not shortest | Unsettled | "
                    "Nests declined |\n|---|---|---|---|---|---|---|---|---|\n";
    for (const Tally &tally : tallies)
      llvm::outs() << llvm::formatv(
          "| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} | {8} |\n",
          tally.named.name, tally.guards, tally.constraints, tally.divisions,
          tally.shared, tally.distance, tally.longer, tally.unsettled,
          tally.declined);
  }

private:
  struct Answer {
    Tally *tally;
    Condition guard;
    std::string place;
  };

  /// One choice of a guard, and what the strategies chose wherever it came up.
  struct Problem {
    GuardSearch search;
    std::vector<Answer> answers;
  };

  void record(Tally &tally, const poly::Block &block,
              const PerfectNest &perfect, const Plan &plan, const Scop &nest,
              Location location) {
    if (block.required.isAlways())
      return;
    ++tally.guards;
    tally.constraints += costOf(block.guard);
    tally.divisions += block.guard.countDivisions();
    Condition hull = iterationsOf(perfect.loops) & perfect.entry & nest.context;
    hull.add(plan.parameters.factsFor(hull & block.required));
    Problem &problem = problems[hull.str() + ";" + block.required.str() + ";" +
                                block.allowed.str()];
    problem.search = {hull,
                      block.required,
                      block.allowed,
                      plan.parameters.size(),
                      unsigned(perfect.loops.size()),
                      int(maxCoefficient)};
    std::string place;
    llvm::raw_string_ostream(place) << location;
    problem.answers.push_back({&tally, block.guard, place});
  }

  /// A strategy's own guard can lie outside the search, so it competes too.
  static void compare(const Problem &problem) {
    Condition best = problem.search.required;
    for (const Answer &answer : problem.answers)
      if (costOf(answer.guard) < costOf(best))
        best = answer.guard;
    SearchResult result = findOptimalGuard(problem.search, costOf(best));
    best = result.guard.value_or(best);
    for (const auto &[tally, guard, place] : problem.answers) {
      unsigned distance = costOf(guard) - costOf(best);
      tally->distance += distance;
      tally->longer += distance > 0;
      tally->unsettled += !result.isSettled;
      if (distance > 0 && tally->named.name == shown)
        llvm::outs() << place << "\n  hull:     " << problem.search.hull.str()
                     << "\n  guard:    " << guard.str()
                     << "\n  shortest: " << best.str() << "\n";
    }
  }

  std::vector<Tally> tallies;
  std::map<std::string, Problem> problems;
};

} // namespace

static std::vector<std::string> findFiles() {
  std::vector<std::string> files;
  for (const std::string &input : inputs) {
    std::error_code notFolder;
    llvm::sys::fs::recursive_directory_iterator entry(input, notFolder), end;
    if (notFolder)
      files.push_back(input);
    for (; !notFolder && entry != end; entry.increment(notFolder))
      if (StringRef(entry->path()).ends_with(".mlir"))
        files.push_back(entry->path());
  }
  llvm::sort(files);
  return files;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(
      argc, argv, "Compares guard strategies with an exhaustive search.\n");
  PerfectionOptions options;
  if (std::optional<std::string> error = applySettings(settings, options)) {
    llvm::WithColor::error() << *error << "\n";
    return 1;
  }

  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry);
  context.allowUnregisteredDialects();
  Benchmark benchmark;
  bool hasBadFile = false;
  for (const std::string &file : findFiles()) {
    auto module = parseSourceFile<ModuleOp>(file, &context);
    hasBadFile |= !module;
    if (!module)
      continue;
    auto jobs = collectWorklist(*module, options);
    if (const auto *error = std::get_if<Obstacle>(&jobs)) {
      emitError(error->location, error->reason);
      hasBadFile = true;
      continue;
    }
    for (const WorkItem &job : std::get<std::vector<WorkItem>>(jobs))
      benchmark.measure(job);
  }
  benchmark.print();
  return hasBadFile;
}
