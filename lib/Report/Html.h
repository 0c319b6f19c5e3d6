#ifndef POLYPERFECT_LIB_REPORT_HTML_H
#define POLYPERFECT_LIB_REPORT_HTML_H

#include "Report/Report.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace polyperfect::report {

/// Writes one page that loads nothing and runs no script.
void writeHtml(llvm::ArrayRef<const Function *> functions,
               llvm::raw_ostream &out);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_HTML_H
