#ifndef POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H
#define POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H

#include "Analysis/Effects.h"
#include "Model/AffineReader.h"

namespace polyperfect {

/// The element that `access` touches, as subscripts of the buffer behind its
/// views. One that is not quasi-affine is nothing. The list is empty if
/// different subscripts may name the same element, or a view cannot be undone.
std::vector<std::optional<poly::Expr>>
readSubscripts(const ElementAccess &access, AffineReader &reader);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_SUBSCRIPTS_H
