// What the JSON files that go out and come back have in common.
#ifndef POLYPERFECT_LIB_FILES_JSONFILE_H
#define POLYPERFECT_LIB_FILES_JSONFILE_H

#include "mlir/IR/Location.h"
#include "llvm/Support/JSON.h"

namespace polyperfect {

inline constexpr uint64_t kMaxJsonBytes = uint64_t(64) << 20;

/// Reads a file whose root is an object with a `format_version` from 1 to
/// `latestVersion`. An error names the cause and the place, but not the file.
llvm::Expected<llvm::json::Object> readJsonFile(llvm::StringRef path,
                                                int latestVersion);

/// Any bytes as a JSON string.
llvm::json::Value toJsonText(llvm::StringRef text);

/// Writes `{"file", "line", "column"}`, or null for a location without those.
void writeJsonLocation(llvm::json::OStream &json, mlir::Location location);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FILES_JSONFILE_H
