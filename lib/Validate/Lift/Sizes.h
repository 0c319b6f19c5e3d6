// Sets of sizes: `[arg0, arg1, ...] -> { : ... }`, over a function's integer
// arguments. Between isl contexts they travel as text, which is empty for all.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_SIZES_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_SIZES_H

#include "polyhedral/Isl/IslContext.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <map>
#include <string>

namespace polyperfect::validate {

/// An `i1` is a flag.
inline bool isSizeType(mlir::Type type) {
  return type.isIntOrIndex() && !type.isInteger(1);
}

isl::set parseSizes(const poly::IslContext &context, const std::string &text);
std::string printSizes(const isl::set &sizes);

/// The argument that parameter `dim` of `sizes` stands for.
unsigned getSizePosition(const isl::set &sizes, unsigned dim);

/// Where argument `position` lies from `least` to `most`; either may be null.
isl::set boundSize(const poly::IslContext &context, unsigned position,
                   isl::val least, isl::val most);

/// The values of the types of `function` that `sizes` speaks of.
isl::set getTypeRanges(const poly::IslContext &context, const isl::set &sizes,
                       mlir::FunctionOpInterface function, unsigned indexWidth);

/// `sizes` as a short condition, such as "arg0 <= 0 or arg1 >= 1". It is exact
/// within `known`.
std::string describeSizes(const poly::IslContext &context,
                          const isl::set &sizes, const isl::set &known);

/// Keeps the inputs of trial runs within a set of sizes.
class SizeFilter {
public:
  using Integers = std::map<unsigned, int64_t>;

  SizeFilter(const std::string &sizes, mlir::FunctionOpInterface function,
             unsigned indexWidth, uint64_t maxOperations);

  /// Moves `integers` to a point of the set nearby, and adds the arguments that
  /// they lack. Returns false if it finds none.
  bool moveInside(Integers &integers) const;
  /// `integers` must have each argument that `moveInside` adds.
  bool contains(const Integers &integers) const;

private:
  poly::IslContext context;
  /// Nothing if all sizes are allowed.
  std::optional<isl::set> allowed;
  bool isReadable = true;
};

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_SIZES_H
