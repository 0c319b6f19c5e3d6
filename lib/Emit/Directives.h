// The attributes by which HLS tools address loops and mark them as pipelined.
#ifndef POLYPERFECT_LIB_EMIT_DIRECTIVES_H
#define POLYPERFECT_LIB_EMIT_DIRECTIVES_H

#include "NestRequest.h"

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/SetVector.h"

namespace polyperfect {

/// Starts the name of each tag of a `DirectiveTracker`.
inline constexpr llvm::StringLiteral kLevelTag = "polyperfect.level.";

/// Follows the levels of a nest through a rewrite that merges, copies and
/// reorders loops with their attributes. It gives each level a tag of its own,
/// so `settle` must be called, whatever became of the nest.
class DirectiveTracker {
public:
  DirectiveTracker(mlir::RewriterBase &rewriter,
                   llvm::ArrayRef<mlir::Operation *> levels,
                   const NestRequest &request);

  /// Takes the tags off `nests`. If they are new, each name then stands once,
  /// on a loop that came from the one it named, and each request to pipeline on
  /// an innermost level. A loop with several names has the first in the name
  /// attribute and the others in `polyperfect.merged_names`.
  ///
  /// Returns a sentence for each attribute of a level that no new loop has.
  std::vector<std::string> settle(llvm::ArrayRef<mlir::Operation *> nests,
                                  bool areNew);

private:
  struct Level {
    mlir::StringAttr tag;
    llvm::SmallVector<mlir::Attribute, 1> names;
    std::optional<mlir::NamedAttribute> pipeline;
    mlir::Attribute rewind;
  };
  /// The loops of one new band that have tags, outermost first.
  using TaggedLoops = llvm::SmallVector<mlir::Operation *>;

  mlir::Attribute getName(mlir::Operation *op) const;
  void settleLevels(llvm::ArrayRef<mlir::Operation *> nests, bool areNew);
  void unnameCopies(llvm::ArrayRef<mlir::Operation *> nests);
  void placeNames(llvm::ArrayRef<TaggedLoops> nests);
  void placeII(const TaggedLoops &nest);

  mlir::RewriterBase &rewriter;
  const NestRequest &request;
  /// Allo finds a nest by this attribute of its outermost loop.
  mlir::Attribute stageName;
  /// A structured directive that flattens a level into the pipeline.
  mlir::Attribute flattening;
  /// All other attributes of the levels.
  llvm::SetVector<mlir::NamedAttribute> others;
  /// Empty if no level has a directive.
  llvm::SmallVector<Level, 0> levels;
  /// How many loops of the input have each name, those in statements included.
  llvm::DenseMap<mlir::Attribute, int> numNamed;
};

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EMIT_DIRECTIVES_H
