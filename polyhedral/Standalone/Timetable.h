#ifndef POLYPERFECT_POLYHEDRAL_STANDALONE_TIMETABLE_H
#define POLYPERFECT_POLYHEDRAL_STANDALONE_TIMETABLE_H

#include "polyhedral/Affine/Condition.h"
#include "polyhedral/Isl/IslContext.h"

#include <optional>

namespace polyperfect::poly {

/// When each instance runs in an old tree and in a new one.
///
/// Loop `k` of an expression is the value of the old tree's `k`th band member
/// on the way to the instance. Later loops are those of the statement's
/// coordinates that the members do not give.
struct Timetable {
  struct Case {
    Condition where;
    Expr value;

    bool operator==(const Case &other) const {
      return value == other.value && where == other.where;
    }
  };
  /// A band member, or the position in a sequence. The cases of a row's
  /// coordinate cover the row. Coordinates stay apart, since the cases of all
  /// together can be exponentially many.
  using Coordinate = std::vector<Case>;

  /// Instances of one statement that reach one leaf of each tree.
  struct Row {
    Condition instances;
    /// From the old root: the child of a sequence, or nothing for a member.
    std::vector<std::optional<int>> oldPath;
    std::vector<Coordinate> newTime;
  };

  /// In the order of the old tree's leaves.
  std::vector<Row> rows;
  unsigned numParameters = 0;
  /// No row uses more.
  unsigned numLoops = 0;
};

/// For the parameters in `context`, which must name all. Nothing, unless both
/// trees run the same instances, each of them once, and `after` has no set
/// node, whose children have no order.
std::optional<Timetable> makeTimetable(const IslContext &isl,
                                       const isl::schedule &before,
                                       const isl::schedule &after,
                                       const isl::set &context);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STANDALONE_TIMETABLE_H
