#ifndef POLYPERFECT_POLYHEDRAL_ANALYSIS_STATEMENTGRAPH_H
#define POLYPERFECT_POLYHEDRAL_ANALYSIS_STATEMENTGRAPH_H

#include "polyhedral/Model/Scop.h"

#include <bitset>

namespace polyperfect::poly {

/// The graph is quadratic in the statements; a larger nest stays in one piece.
inline constexpr size_t kMaxVertices = 256;

/// Statements of one tree, by their positions in its text.
using StatementSet = std::bitset<kMaxVertices>;
/// For each statement, those that must come after it or with it.
using StatementGraph = std::vector<StatementSet>;

/// Adds the edges that make `graph` reflexive and transitive.
void closeTransitively(StatementGraph &graph);

/// The strongly connected components of `members` in the closed `graph`, in an
/// order that follows the edges, and else the text.
std::vector<StatementSet> findComponents(const StatementGraph &graph,
                                         const StatementSet &members);

/// The loops around a statement, outermost first.
using LoopPath = std::vector<const Node *>;

/// One for each statement of the loop `root`, which has no conditions.
std::vector<LoopPath> findLoopPaths(const Node &root);
unsigned countCommonLoops(const LoopPath &a, const LoopPath &b);

/// The part of the loop `root` that runs `members`.
Node selectStatements(const Node &root, const StatementSet &members);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_ANALYSIS_STATEMENTGRAPH_H
