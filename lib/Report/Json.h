#ifndef POLYPERFECT_LIB_REPORT_JSON_H
#define POLYPERFECT_LIB_REPORT_JSON_H

#include "Report/GuardExport.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace polyperfect::report {

/// Writes the format that docs/schemas/report.json describes.
void writeJson(llvm::ArrayRef<const Function *> functions,
               llvm::raw_ostream &out);

/// Writes each distinct problem once, with all places at which it comes up.
void writeGuardExport(llvm::ArrayRef<const GuardExport *> parts,
                      llvm::raw_ostream &out);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_JSON_H
