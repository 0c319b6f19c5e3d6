#include "Tables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace polyperfect;
using namespace polyperfect::benchmark;

/// A spreadsheet takes a cell for a formula, a number or a date by its start,
/// in quotes too. An apostrophe in front keeps it text.
static std::string toCell(StringRef text) {
  std::string cell = "\"";
  StringRef start = text.ltrim(' ');
  if (!start.empty() &&
      (StringRef("=+-@\t\r\n'").contains(start[0]) || isDigit(start[0])))
    cell += "'";
  for (char letter : text)
    cell.append(letter == '"' ? 2 : 1, letter);
  return cell + "\"";
}

/// A failure costs more than any answer, however the table is summed or sorted.
static std::string toCost(double cost, bool hasFailed) {
  return hasFailed || !std::isfinite(cost) ? "inf"
                                           : formatv("{0:F0}", cost).str();
}

void benchmark::writeCsv(const Results &results, raw_ostream &out) {
  out << "file,function,line,statements,id,strategy,constraints,divisions,"
         "least,distance,least_proved,rejected,seconds,guard,least_guard,"
         "rejection,area,executions\n";
  for (const Row &row : results.rows) {
    const report::Guard &guard = row.guard;
    const Least &least = results.least.at(guard.id);
    std::string rejection =
        guard.given == "missing" ? "the file has no entry" : guard.rejection;
    auto cost = [&](double own) { return toCost(own, row.hasFailed()); };
    std::vector<std::string> cells = {
        toCell(row.file),
        toCell(row.function),
        guard.place ? utostr(guard.place->line) : "",
        toCell(join(guard.statements, " ")),
        toCell(guard.id),
        toCell(row.strategy),
        cost(guard.constraints),
        cost(row.divisions),
        utostr(least.constraints),
        cost(guard.constraints - least.constraints),
        utostr(least.isProved),
        utostr(row.hasFailed()),
        formatv("{0:F6}", row.seconds),
        toCell(row.hasFailed() ? "" : guard.answer),
        toCell(least.guard),
        toCell(rejection),
        cost(guard.area),
        cost(guard.executions)};
    out << join(cells, ",") << "\n";
  }
}

void benchmark::writeSummary(const Results &results, raw_ostream &out) {
  out << "| Strategy | Guards | Constraints | Divisions | As emitted | "
         "Distance | Proved least | Rejected | Nests declined | Area | "
         "Executions |\n"
         "|---|---|---|---|---|---|---|---|---|---|---|\n";
  for (const std::string &strategy : results.strategies) {
    unsigned guards = 0, constraints = 0, divisions = 0, distance = 0,
             proved = 0, rejected = 0;
    for (const Row &row : results.rows) {
      if (row.strategy != strategy)
        continue;
      const Least &least = results.least.at(row.guard.id);
      ++guards;
      constraints += row.guard.constraints;
      divisions += row.divisions;
      distance += row.guard.constraints - least.constraints;
      proved += !row.hasFailed() && least.isProved &&
                row.guard.constraints == least.constraints;
      rejected += row.hasFailed();
    }
    const Totals &totals = results.totals.at(strategy);
    auto cost = [&](double own) { return toCost(own, rejected > 0); };
    std::vector<std::string> cells = {
        strategy,          utostr(guards),         cost(constraints),
        cost(divisions),   cost(totals.emitted),   cost(distance),
        utostr(proved),    utostr(rejected),       utostr(totals.declined),
        cost(totals.area), cost(totals.executions)};
    out << "| " << join(cells, " | ") << " |\n";
  }
}
