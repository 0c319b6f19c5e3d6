#ifndef POLYPERFECT_LIB_MODEL_EQUALCODE_H
#define POLYPERFECT_LIB_MODEL_EQUALCODE_H

#include "Model/NestModel.h"

namespace polyperfect {

/// Sets `StatementBody::codeNumber` for the statements of `model` that are
/// copies of each other: the same operations on the same values, but for the
/// counters of like loops.
void numberEqualCode(NestModel &model);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_MODEL_EQUALCODE_H
