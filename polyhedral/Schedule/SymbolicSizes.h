#ifndef POLYPERFECT_POLYHEDRAL_SCHEDULE_SYMBOLICSIZES_H
#define POLYPERFECT_POLYHEDRAL_SCHEDULE_SYMBOLICSIZES_H

#include "polyhedral/Isl/IslContext.h"

#include <vector>

namespace polyperfect::poly {

/// Writes large constants as parameters. isl's scheduler can shift and skew a
/// loop by a size that is a constant, which puts loops one after the other
/// inside a single one, and makes its integer programs many times harder.
class SymbolicSizes {
public:
  /// Constants of `relation` that lie close together, such as those of `i < 20`
  /// and `i + 1 < 20`, share one parameter.
  SymbolicSizes(const IslContext &isl, const isl::union_map &relation);

  /// At the true sizes, the result is `relation`.
  isl::union_map generalize(const isl::union_map &relation) const;
  /// `relation` at the true sizes, without their parameters.
  isl::union_map specialize(isl::union_map relation) const;

private:
  struct Size {
    isl::id parameter;
    /// The parameter stands for `least`.
    isl::val least, greatest;
  };
  isl::basic_map generalize(const isl::basic_map &piece) const;

  const IslContext &isl;
  std::vector<Size> sizes;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SCHEDULE_SYMBOLICSIZES_H
