#ifndef POLYPERFECT_TOOLS_GUARD_BENCHMARK_TABLES_H
#define POLYPERFECT_TOOLS_GUARD_BENCHMARK_TABLES_H

#include "Measure.h"

namespace polyperfect::benchmark {

/// One row for each guard and strategy, as RFC 4180 has it.
void writeCsv(const Results &results, llvm::raw_ostream &out);

/// One row for each strategy, in Markdown.
void writeSummary(const Results &results, llvm::raw_ostream &out);

} // namespace polyperfect::benchmark

#endif // POLYPERFECT_TOOLS_GUARD_BENCHMARK_TABLES_H
