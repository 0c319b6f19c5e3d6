// What the JSON files that go out and come back have in common.
#ifndef POLYPERFECT_LIB_FILES_JSONFILE_H
#define POLYPERFECT_LIB_FILES_JSONFILE_H

#include "mlir/IR/Location.h"
#include "llvm/Support/JSON.h"

namespace polyperfect {

inline constexpr uint64_t kMaxJsonBytes = uint64_t(64) << 20;

/// The text of a file of at most `kMaxJsonBytes`, without a byte-order mark.
/// "-" is standard input, which is read once and then remembered.
llvm::Expected<std::string> readTextFile(llvm::StringRef path);

/// `readJsonFile`, of text that is already read.
llvm::Expected<llvm::json::Object> parseJsonFile(llvm::StringRef text,
                                                 int latestVersion);

/// Reads a file whose root is an object with a `format_version` from 1 to
/// `latestVersion`. An error names the cause and the place, but not the file.
llvm::Expected<llvm::json::Object> readJsonFile(llvm::StringRef path,
                                                int latestVersion);

/// Writes a file whose member `key` lists `entries`, which are JSON.
void printJsonFile(int version, llvm::StringRef key,
                   llvm::ArrayRef<const std::string *> entries,
                   llvm::raw_ostream &out);

/// Any bytes as a JSON string.
llvm::json::Value toJsonText(llvm::StringRef text);

/// Writes `{"file", "line", "column"}`, or null for a location without those.
void writeJsonLocation(llvm::json::OStream &json, mlir::Location location);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FILES_JSONFILE_H
