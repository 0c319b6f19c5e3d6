#ifndef POLYPERFECT_TOOLS_GUARD_BENCHMARK_MEASURE_H
#define POLYPERFECT_TOOLS_GUARD_BENCHMARK_MEASURE_H

#include "Report/Report.h"
#include "polyhedral/Model/PerfectNest.h"
#include "polyhedral/Request.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace polyperfect::benchmark {

/// One guard of one strategy.
struct Row {
  std::string file, function, strategy;
  report::Guard guard;
  unsigned divisions;
  double seconds;

  /// Whether the strategy gave no right answer, so that `guard` is not its own.
  bool hasFailed() const {
    return guard.given == "missing" || guard.given == "rejected";
  }
};

/// What a strategy does to the nests as a whole.
struct Totals {
  unsigned emitted = 0, declined = 0;
  double area = 0, executions = 0;
};

/// The shortest guard that is known for one problem.
struct Least {
  unsigned constraints;
  std::string guard;
  /// Whether the search showed that its class has none shorter.
  bool isProved = false;
};

struct Results {
  std::vector<std::string> strategies;
  std::vector<Row> rows;
  std::map<std::string, Totals> totals;
  /// By the id of the problem.
  std::map<std::string, Least> least;
};

struct Strategy {
  PerfectionOptions options;
  std::shared_ptr<const poly::GuardAnswers> answers;
};

/// Runs the pass with each strategy, and searches for each least guard.
class Benchmark {
public:
  /// `strategies` differ in `guards` alone.
  Benchmark(std::vector<Strategy> strategies, unsigned maxCoefficient);

  /// Leaves `module` as it is. Fails with an error if an attribute is bad.
  mlir::LogicalResult measure(mlir::ModuleOp module, const std::string &file);
  const Results &getResults() const { return results; }

private:
  void addRow(Row row, const poly::PerfectNest &perfect, unsigned block,
              poly::Parameters parameters, uint64_t maxOperations);

  std::vector<Strategy> strategies;
  unsigned maxCoefficient;
  Results results;
};

} // namespace polyperfect::benchmark

#endif // POLYPERFECT_TOOLS_GUARD_BENCHMARK_MEASURE_H
