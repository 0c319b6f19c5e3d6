// The JSON file of verdicts on legality. docs/schemas/legality.json explains
// each member. A text that is not known is empty.
#ifndef POLYPERFECT_LIB_EXCHANGE_LEGALITYFILE_H
#define POLYPERFECT_LIB_EXCHANGE_LEGALITYFILE_H

#include "mlir/IR/Location.h"

#include <optional>
#include <string>
#include <vector>

namespace polyperfect {

/// On the simple sinking of one band, or on the schedule of one scop. All sets
/// are in isl's syntax, over the names of `sizes`.
struct LegalityVerdict {
  enum class Answer : uint8_t {
    Legal,
    Illegal,
    MayBeIllegal,
    Unknown,
    /// The schedule is malformed, or meant for other code.
    Rejected
  };
  struct Size {
    std::string name;
    /// Of its value; or else it has a definition.
    std::optional<mlir::Location> location;
    std::string definition = {};
  };
  struct Witness {
    /// Names, and values in decimal.
    std::vector<std::pair<std::string, std::string>> sizes;
    /// What goes wrong there.
    std::string description;
    /// For a schedule, the instances whose order is lost.
    std::string source = {}, sink = {};
  };
  struct Cause {
    std::string kind, description;
    mlir::Location location;
    /// `{ [i0, ...] }` of a band, or `{ Source[i] -> Sink[j] }`.
    std::string instances;
  };

  /// Of the outermost loop.
  mlir::Location location;
  Answer answer = Answer::Unknown;
  std::string message = {};
  /// `scop` is empty for simple sinking.
  std::string function = {}, scop = {};
  /// The sizes that were judged, and those of them for which it is legal.
  std::string context = {}, legalSizes = {};
  std::vector<Size> sizes = {};
  std::optional<Witness> witness = std::nullopt;
  std::vector<Cause> causes = {};
};

/// "for all sizes", and then `context` if that constrains any.
std::string describeAllSizes(llvm::StringRef context);

/// One member of "checks", as JSON. Unlike the verdict, it outlives the MLIR
/// context.
std::string printLegalityEntry(const LegalityVerdict &verdict);

void printLegalityFile(llvm::ArrayRef<const std::string *> entries,
                       llvm::raw_ostream &out);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EXCHANGE_LEGALITYFILE_H
