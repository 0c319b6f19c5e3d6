// What can be chosen about a perfection. Needs neither MLIR nor isl.
#ifndef POLYPERFECT_OPTIONS_H
#define POLYPERFECT_OPTIONS_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polyperfect {

enum class EmptyLoops : uint8_t { Widen, Split, AssumeNone, Keep };
enum class Carry : uint8_t { IterArgs, Innermost, Cell, Array };
enum class Siblings : uint8_t { Auto, Concatenate, Distribute, Fuse, Keep };
enum class Statements : uint8_t { Sink, Distribute };
enum class Bounds : uint8_t { Keep, Rectangular, Normalized };
enum class GuardCost : uint8_t { Auto, Constraints, Area, Executions };
enum class GuardOp : uint8_t { Affine, Scf, Select };
enum class LoopKinds : uint8_t { Affine, All };
enum class Scope : uint8_t { Nest, Function };
enum class Tensors : uint8_t { Buffers, Values };
enum class MemoryHazards : uint8_t { Remove, Warn };

inline constexpr uint64_t kDefaultMaxOperations = 2'000'000;
/// For an option that overrides a member of the target: no override.
inline constexpr uint64_t kAsTarget = UINT64_MAX;
inline constexpr uint64_t kDefaultMaxScratchBytes = 268'435'456;

/// The options of `--affine-loop-perfection`; `Options.def` explains each.
/// Later releases may add members, so set them by name.
struct PerfectionOptions {
#define POLYPERFECT_OPTION(Type, member, name, init, help) Type member = init;
#include "polyperfect/Options.def"
};

/// Applies settings such as "siblings=keep carry=cell" to `options`. A value
/// with spaces needs quotes. If a setting is bad or contradicts another,
/// returns why and leaves `options` as it was.
std::optional<std::string> applySettings(std::string_view settings,
                                         PerfectionOptions &options);

/// Returns why `options` cannot be used, such as an unknown guard strategy.
std::optional<std::string> findConflict(const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_OPTIONS_H
