#ifndef POLYPERFECT_LIB_OUTPUTFILE_H
#define POLYPERFECT_LIB_OUTPUTFILE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace polyperfect {

/// Absolute, and without symbolic links. The file need not exist.
std::string resolvePath(llvm::StringRef path);

/// Replaces a regular file, and keeps its mode, once `write` has succeeded.
/// Devices and pipes cannot be replaced, so they are written as the output
/// comes; "-" is standard output.
llvm::Error
writeOutput(llvm::StringRef path,
            llvm::function_ref<llvm::Error(llvm::raw_ostream &)> write);

/// Notes where a program writes its IR, so that no pass writes there too. Call
/// it before any thread starts.
void setMainOutput(llvm::StringRef path);
bool isMainOutput(llvm::StringRef path);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_OUTPUTFILE_H
