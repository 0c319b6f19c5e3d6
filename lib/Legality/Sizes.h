// The parameters of a band, in the terms of its function.
#ifndef POLYPERFECT_LIB_LEGALITY_SIZES_H
#define POLYPERFECT_LIB_LEGALITY_SIZES_H

#include "Legality/SinkingModel.h"
#include "Validate/Interpret/Interpreter.h"

namespace polyperfect::legality {

/// A size is an integer argument, `arg3`, or another value that a band depends
/// on, `s0`. The counters of the loops around the band, and the minima and
/// maxima of sizes, are none. All methods throw as `SinkingModel` does.
class Sizes {
public:
  /// `model` must read nothing more afterwards.
  explicit Sizes(SinkingModel &model);

  /// `{ [sizes..., i0, ...] }`, from a set of iterations.
  isl::set attach(const isl::set &iterations) const;
  /// `{ [sizes...] }`: those for which `iterations` is not empty.
  isl::set of(const isl::set &iterations) const;

  /// `{ [sizes...] }`: all for which the band can be reached.
  isl::set getPossible() const;

  /// Either kind of set in isl's syntax, with the sizes as parameters:
  /// `[arg0] -> { : arg0 >= 2 }`.
  std::string print(const isl::set &set) const;
  /// The same, but the set of all is "all sizes".
  std::string describe(const isl::set &set) const;
  /// Such as "arg0 = 1, arg1 = 0".
  std::string describe(llvm::ArrayRef<int64_t> point) const;
  /// A few different points of `{ [sizes...] }`, small ones first.
  std::vector<std::vector<int64_t>> sample(const isl::set &set) const;
  /// Inputs of the function that give these sizes, as far as arguments can.
  validate::Inputs getInputs(llvm::ArrayRef<int64_t> point) const;

  struct Size {
    std::string name;
    std::optional<unsigned> argument;
    /// Null for a term that is not quasi-affine, such as a product.
    mlir::Value value;
    /// Of such a term.
    std::string definition;
  };
  llvm::ArrayRef<Size> getAll() const { return sizes; }

private:
  const poly::IslContext &isl;
  /// The parameters that are consistent with each other.
  isl::set exact;
  /// For each parameter, whether it is a size.
  llvm::SmallVector<bool> isSize;
  std::vector<Size> sizes;
};

} // namespace polyperfect::legality

#endif // POLYPERFECT_LIB_LEGALITY_SIZES_H
