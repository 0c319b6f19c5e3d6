// What can be chosen about a perfection. Needs neither MLIR nor isl.
#ifndef POLYPERFECT_OPTIONS_H
#define POLYPERFECT_OPTIONS_H

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace polyperfect {

namespace poly {
struct GuardAnswers;
} // namespace poly

enum class EmptyLoops : uint8_t { Widen, Split, AssumeNone, Keep };
enum class Carry : uint8_t { IterArgs, Innermost, Cell, Array };
enum class Siblings : uint8_t { Auto, Concatenate, Distribute, Fuse, Keep };
enum class Statements : uint8_t { Sink, Distribute };
enum class Bounds : uint8_t { Keep, Rectangular, Normalized };
enum class GuardOp : uint8_t { Affine, Scf, Select };
enum class LoopKinds : uint8_t { Affine, All };
enum class MemoryHazards : uint8_t { Remove, Warn };

inline constexpr uint64_t kDefaultMaxOperations = 2'000'000;
inline constexpr uint64_t kDefaultLaunchCycles = 16;
inline constexpr uint64_t kDefaultOperationsPerCycle = 5;
inline constexpr uint64_t kDefaultMaxScratchBytes = 268'435'456;

/// The options of `--affine-loop-perfection`; `Passes.td` explains each.
/// Later releases may add members, so set them by name.
struct PerfectionOptions {
  EmptyLoops emptyLoops = EmptyLoops::Widen;
  Carry carry = Carry::IterArgs;
  Siblings siblings = Siblings::Auto;
  Statements statements = Statements::Sink;
  Bounds bounds = Bounds::Keep;
  /// The name of a guard strategy, or the path of a `.json` file of answers.
  std::string guards = "irredundant";
  GuardOp guardOp = GuardOp::Affine;
  bool distinctArgs = false;
  bool validate = false;
  bool strict = false;
  uint64_t maxOperations = kDefaultMaxOperations;
  bool dumpSchedule = false;
  std::string report;
  /// `original`, `isl`, `pipeline`, or the path of a `.json` file of scops.
  std::string schedule = "original";
  std::vector<int64_t> tileSizes = {};
  bool profitable = false;
  LoopKinds loops = LoopKinds::Affine;
  bool flatten = false;
  uint64_t launchCycles = kDefaultLaunchCycles;
  uint64_t operationsPerCycle = kDefaultOperationsPerCycle;
  uint64_t maxScratchBytes = kDefaultMaxScratchBytes;
  std::string nameAttribute = "loop_name";
  std::string unrollAttribute = "unroll";
  std::string pipelineAttribute = "pipeline_ii";
  std::string exportGuards = {};
  /// Set by `--perfect-for-cgra` alone: other targets order memory themselves.
  std::optional<MemoryHazards> memoryHazards = std::nullopt;
  /// What the file that `guards` names holds. The pass reads it and sets this.
  std::shared_ptr<const poly::GuardAnswers> guardAnswers = nullptr;
};

/// Applies settings such as "siblings=keep carry=cell" to `options`. If one is
/// bad or contradicts another, returns why and leaves `options` as it was.
std::optional<std::string> applySettings(std::string_view settings,
                                         PerfectionOptions &options);

/// Returns why `options` cannot be used, such as an unknown guard strategy.
std::optional<std::string> findConflict(const PerfectionOptions &options);

} // namespace polyperfect

#endif // POLYPERFECT_OPTIONS_H
