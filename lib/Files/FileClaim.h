#ifndef POLYPERFECT_LIB_FILES_FILECLAIM_H
#define POLYPERFECT_LIB_FILES_FILECLAIM_H

#include "mlir/IR/MLIRContext.h"

#include <memory>
#include <string>

namespace polyperfect {

/// A file that an option of a pass names.
struct NamedFile {
  /// "-" is standard input or output.
  std::string path;
  /// For messages, such as "the report".
  std::string role;
  bool isWritten;
};

/// While it lives, no other file that is claimed can be the same one, unless
/// both are only read.
using FileClaim = std::shared_ptr<const NamedFile>;

/// Null, with an error, if an output would replace an input or another output.
/// In a program with the command line of `mlir-opt`, its input and its `-o`
/// count as claimed.
///
/// Claim in `initialize`, which a pass manager calls on all its passes before
/// it runs any. Thread-safe.
FileClaim claimFile(NamedFile file, mlir::MLIRContext *context);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FILES_FILECLAIM_H
