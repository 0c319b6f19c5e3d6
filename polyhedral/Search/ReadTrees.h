#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_READTREES_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_READTREES_H

#include "polyhedral/Isl/Prover.h"
#include "polyhedral/Schedule/IslScop.h"

namespace polyperfect::poly {

/// The loops of `tree`, which orders some or all statements of `scop`, as
/// `reorder` takes them. `marks`, if given, gets those of each statement.
std::vector<Node>
readTrees(const IslScop &scop, const isl::schedule &tree, Prover &prover,
          std::vector<std::vector<std::string>> *marks = nullptr);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_READTREES_H
