// What the C uses without defining it in a function: the headers, a few small
// functions, and the names that these take.
#ifndef POLYPERFECT_LIB_TARGETS_HLS_C_LIBRARY_H
#define POLYPERFECT_LIB_TARGETS_HLS_C_LIBRARY_H

#include "llvm/ADT/StringMap.h"

#include <string>

namespace polyperfect::hls {

/// Whether `math.h` has `name` for `double`, and with an `f` for `float`.
bool isMathFunction(llvm::StringRef name);

/// Whether no declaration may have `name`: it is a keyword, or may be a macro
/// or a type, or is one of our functions.
bool isKeyword(llvm::StringRef name);
/// Whether a variable of that name could hide a function that the C calls.
bool isCalled(llvm::StringRef name);
/// Whether a C library or a compiler may know a function of that name.
bool isInLibrary(llvm::StringRef name);

/// How often each identifier stands in some code.
using Mentions = llvm::StringMap<unsigned>;
void countMentions(llvm::StringRef code, Mentions &mentions);

/// The includes and the functions that code with these `mentions` needs.
std::string writePrelude(Mentions mentions);

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_TARGETS_HLS_C_LIBRARY_H
