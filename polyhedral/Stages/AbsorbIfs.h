#ifndef POLYPERFECT_POLYHEDRAL_STAGES_ABSORBIFS_H
#define POLYPERFECT_POLYHEDRAL_STAGES_ABSORBIFS_H

#include "polyhedral/Model/Scop.h"

namespace polyperfect::poly {

/// Moves each condition in the loop `root` into the domains of the statements
/// under it. Afterwards the tree has only loops and statements, and the same
/// instances run in the same order. Returns whether there was a condition.
bool absorbIfs(Node &root);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_ABSORBIFS_H
