// Which storage a memref refers to, and which storages may overlap.
#ifndef POLYPERFECT_LIB_VALIDATE_LIFT_BUFFERS_H
#define POLYPERFECT_LIB_VALIDATE_LIFT_BUFFERS_H

#include "mlir/IR/Value.h"

namespace polyperfect::validate {

struct Buffer {
  enum class Kind : uint8_t {
    /// May be any storage, as the result of a call may.
    Unknown,
    Argument,
    /// An argument that the user promises to overlap no other argument.
    DistinctArgument,
    /// An argument that is marked `llvm.noalias`.
    NoAliasArgument,
    Global,
    Allocation,
  };
  Kind kind;
  /// The memref at the end of the chain of views.
  mlir::Value root;
  /// Equal for two roots that name one storage, as two `get_global`s may.
  const void *identity;
};

Buffer traceBuffer(mlir::Value memref, bool distinctArgs);

bool mayShareStorage(const Buffer &a, const Buffer &b);

/// The position of `value` among the arguments of its function, if it is one.
std::optional<unsigned> getArgumentPosition(mlir::Value value);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_LIFT_BUFFERS_H
