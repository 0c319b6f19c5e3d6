#ifndef POLYPERFECT_LIB_BACKSTOP_H
#define POLYPERFECT_LIB_BACKSTOP_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <optional>
#include <string>

namespace polyperfect {

/// Runs the analysis of one nest, which must change no IR. Returns why its
/// result is to be discarded: it passed the time limit behind the quotas, was
/// refused, or met an internal error. The limit is that of the current
/// `poly::Budget`, or else follows from `maxOperations`.
std::optional<std::string> runWithBackstop(uint64_t maxOperations,
                                           llvm::function_ref<void()> analyze);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_BACKSTOP_H
