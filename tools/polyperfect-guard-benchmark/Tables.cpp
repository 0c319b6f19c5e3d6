#include "Tables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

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

void benchmark::writeCsv(const Results &results, raw_ostream &out) {
  out << "file,function,line,statements,id,strategy,constraints,divisions,"
         "least,distance,least_proved,rejected,seconds,guard,least_guard,"
         "rejection\n";
  for (const Row &row : results.rows) {
    const report::Guard &guard = row.guard;
    const Least &least = results.least.at(guard.id);
    std::string rejection =
        guard.given == "missing" ? "the file has no entry" : guard.rejection;
    std::vector<std::string> cells = {
        toCell(row.file),
        toCell(row.function),
        guard.place ? utostr(guard.place->line) : "",
        toCell(join(guard.statements, " ")),
        toCell(guard.id),
        toCell(row.strategy),
        utostr(guard.constraints),
        utostr(row.divisions),
        utostr(least.constraints),
        utostr(guard.constraints - least.constraints),
        utostr(least.isProved),
        utostr(!rejection.empty()),
        formatv("{0:F6}", row.seconds),
        toCell(guard.answer),
        toCell(least.guard),
        toCell(rejection)};
    out << join(cells, ",") << "\n";
  }
}

void benchmark::writeSummary(const Results &results, raw_ostream &out) {
  out << "| Strategy | Guards | Constraints | Divisions | As emitted | "
         "Distance | Proved least | Rejected | Nests declined |\n"
         "|---|---|---|---|---|---|---|---|---|\n";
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
      proved += least.isProved && row.guard.constraints == least.constraints;
      rejected += row.guard.given == "missing" || row.guard.given == "rejected";
    }
    const Totals &totals = results.totals.at(strategy);
    out << formatv("| {0} | {1} | {2} | {3} | {4} | {5} | {6} | {7} | {8} |\n",
                   strategy, guards, constraints, divisions, totals.emitted,
                   distance, proved, rejected, totals.declined);
  }
}
