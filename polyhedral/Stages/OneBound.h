#ifndef POLYPERFECT_POLYHEDRAL_STAGES_ONEBOUND_H
#define POLYPERFECT_POLYHEDRAL_STAGES_ONEBOUND_H

#include "polyhedral/Model/Band.h"

namespace polyperfect::poly {

/// The length of the tile that loop `level` is confined to, and its bound on
/// `side`, if there is one: two bounds are a constant apart, and move at least
/// that far with an outer counter.
std::optional<std::pair<int64_t, Expr>>
findTile(const Loops &loops, unsigned level, std::vector<Expr> Loop::*side);

/// Leaves loop `level` with one bound on `side`. Invariant bounds merge into
/// a parameter; of what remains the tightest stays, and the others move into
/// the domains of the statements.
void keepOneBound(Band &band, unsigned level, std::vector<Expr> Loop::*side,
                  Parameters &parameters);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_STAGES_ONEBOUND_H
