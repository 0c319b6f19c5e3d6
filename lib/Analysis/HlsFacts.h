// The attributes in which --perfect-for-hls tells the translator what it knows.
// docs/hls.md defines them.
#ifndef POLYPERFECT_LIB_ANALYSIS_HLSFACTS_H
#define POLYPERFECT_LIB_ANALYSIS_HLSFACTS_H

#include "llvm/ADT/StringRef.h"

namespace polyperfect::hls {

/// On a loop.
inline constexpr llvm::StringLiteral kII = "hls.ii", kFlatten = "hls.flatten",
                                     kTripCount = "hls.trip_count",
                                     kDistances = "hls.distances";
/// The keys of an entry of `kDistances`.
inline constexpr llvm::StringLiteral kDirections[] = {"RAW", "WAR", "WAW"};
/// On a load or a store: the number by which `kDistances` names its buffer.
inline constexpr llvm::StringLiteral kArray = "hls.array";

} // namespace polyperfect::hls

#endif // POLYPERFECT_LIB_ANALYSIS_HLSFACTS_H
