#ifndef POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H
#define POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H

#include "Analysis/Effects.h"
#include "Analysis/IndexReader.h"

namespace polyperfect {

/// The element that `access` touches, as subscripts of the buffer behind its
/// views. One that is not quasi-affine is nothing. The list is empty if
/// different subscripts may name the same element, or a view cannot be undone.
/// May set `mayWrap`; see `poly::Access`.
std::vector<std::optional<poly::Expr>>
readSubscripts(const ElementAccess &access, IndexReader &reader, bool &mayWrap);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H
