// The few identities by which one operation may be spelled with others. Each
// holds for every operand, poison included. The proof knows no other algebra.
#ifndef POLYPERFECT_LIB_VALIDATE_PROVE_IDENTITIES_H
#define POLYPERFECT_LIB_VALIDATE_PROVE_IDENTITIES_H

#include "mlir/IR/Value.h"

#include <optional>

namespace polyperfect::validate {

using ValuePair = std::pair<mlir::Value, mlir::Value>;

/// If one of the values spells out the operation of the other: the pairs of
/// operands on whose equality they are equal.
std::optional<llvm::SmallVector<ValuePair>>
matchIdentity(mlir::Value old, mlir::Value now, unsigned indexWidth);

} // namespace polyperfect::validate

#endif // POLYPERFECT_LIB_VALIDATE_PROVE_IDENTITIES_H
