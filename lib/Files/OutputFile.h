#ifndef POLYPERFECT_LIB_FILES_OUTPUTFILE_H
#define POLYPERFECT_LIB_FILES_OUTPUTFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace polyperfect {

inline constexpr const char *kStandardInput = "/dev/stdin";

/// Whether writing to one path would replace what the other holds, or will
/// hold. That is never so for a device or a pipe. "-" is standard output.
bool isSameFile(llvm::StringRef a, llvm::StringRef b);

/// Replaces a regular file, and keeps its mode, once `write` has succeeded.
/// Devices and pipes cannot be replaced, so they are written as the output
/// comes; "-" is standard output.
llvm::Error
writeOutput(llvm::StringRef path,
            llvm::function_ref<llvm::Error(llvm::raw_ostream &)> write);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_FILES_OUTPUTFILE_H
