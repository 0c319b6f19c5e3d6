// The differences between the supported versions of MLIR. No other file may
// test the version.
#ifndef POLYPERFECT_LIB_COMPATIBILITY_H
#define POLYPERFECT_LIB_COMPATIBILITY_H

#include "mlir/IR/Builders.h"
#include "llvm/Config/llvm-config.h"

#include <utility>

namespace polyperfect {

/// Builds an operation. MLIR 22 deprecates the only spelling that 19 has.
template <typename Op, typename... Args>
Op create(mlir::OpBuilder &builder, mlir::Location location, Args &&...args) {
#if LLVM_VERSION_MAJOR >= 22
  return Op::create(builder, location, std::forward<Args>(args)...);
#else
  return builder.create<Op>(location, std::forward<Args>(args)...);
#endif
}

} // namespace polyperfect

#endif // POLYPERFECT_LIB_COMPATIBILITY_H
