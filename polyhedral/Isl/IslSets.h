// Expressions and conditions as isl objects, built without parsing any text.
#ifndef POLYPERFECT_POLYHEDRAL_ISL_ISLSETS_H
#define POLYPERFECT_POLYHEDRAL_ISL_ISLSETS_H

#include "polyhedral/Affine/LinearSystem.h"
#include "polyhedral/Isl/IslContext.h"

namespace polyperfect::poly {

/// `[p0, ...] -> { [i0, ...] }`
isl::space makeSpace(const IslContext &isl, unsigned numParameters,
                     unsigned numLoops);

/// The points of the set space `space` that meet all of `constraints`.
isl::basic_set toBasicSet(const IslContext &isl, const isl::space &space,
                          const std::vector<const Constraint *> &constraints);

/// `{ [the variables of the system] : its rows }`
isl::basic_set toAnonymousSet(const IslContext &isl,
                              const LinearSystem &system);

/// The points of the set space `space` that meet `condition`.
isl::set toSet(const IslContext &isl, const isl::space &space,
               const Condition &condition);

/// The points of `set` that meet `condition`.
isl::set restrictTo(const IslContext &isl, const isl::set &set,
                    const Condition &condition);

/// `{ space -> [expr] }`
isl::aff toAff(const IslContext &isl, const isl::space &space,
               const Expr &expr);

/// The inequalities of which one holds exactly where `clause`, a negated one,
/// does.
std::vector<Constraint> alternatives(const Clause &clause);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ISL_ISLSETS_H
