#ifndef POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H
#define POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"

namespace polyperfect {

/// The element that `access` touches, as subscripts of `buffer`, which is
/// behind its views. One that is not quasi-affine is nothing. The list is empty
/// if a view cannot be undone. May set `mayWrap`; see `poly::Access`.
std::vector<std::optional<poly::Expr>>
readSubscripts(const ElementAccess &access, mlir::Value buffer,
               IndexReader &reader, bool &mayWrap);

/// Whether the layout of `type` gives no two elements one address. Else
/// different subscripts may name the same cell.
bool isOneToOne(mlir::Type type, uint64_t maxOperations);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H
