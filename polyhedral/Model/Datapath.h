#ifndef POLYPERFECT_POLYHEDRAL_MODEL_DATAPATH_H
#define POLYPERFECT_POLYHEDRAL_MODEL_DATAPATH_H

#include "polyhedral/Affine/Fingerprint.h"

namespace polyperfect::poly {

/// The kinds of operation whose latencies a target gives.
enum class Unit : uint8_t {
  Integer,
  IntegerMultiply,
  IntegerDivide,
  FloatAdd,
  FloatMultiply,
  FloatDivide,
  FloatCompare,
  SquareRoot,
  /// Such as `exp`, or a call.
  Function,
  Load,
  Store,
};
inline constexpr size_t kNumUnits = size_t(Unit::Store) + 1;

/// The data-flow graph of a statement, which is all that the cost model knows
/// of its operations. It steers cost, never legality.
struct Datapath {
  struct Step {
    /// The operations that it stands for, which run one after the other. The
    /// access of a register takes none.
    unsigned operations = 1;
    /// Its position in `StatementBody::accesses`, if it reads or writes a
    /// storage.
    std::optional<unsigned> access = std::nullopt;
    /// The earlier steps whose results it needs.
    std::vector<unsigned> inputs = {};
    /// Delay that takes no room, as on the way out of an `if`.
    unsigned wait = 0;
    /// Of one that is no access.
    Unit unit = Unit::Integer;
  };
  /// Empty if the operations were not read; `StatementBody::size` then stands
  /// in.
  std::vector<Step> steps;
};

inline Fingerprint &operator<<(Fingerprint &key, const Datapath &datapath) {
  key << int64_t(datapath.steps.size());
  for (const Datapath::Step &step : datapath.steps)
    key << step.operations << step.access << step.inputs << step.wait
        << step.unit;
  return key;
}

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_MODEL_DATAPATH_H
