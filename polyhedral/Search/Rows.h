#ifndef POLYPERFECT_POLYHEDRAL_SEARCH_ROWS_H
#define POLYPERFECT_POLYHEDRAL_SEARCH_ROWS_H

#include "polyhedral/Analysis/Dependences.h"
#include "polyhedral/Analysis/StatementGraph.h"

#include <map>

namespace polyperfect::poly {

/// One member of a band: for each statement below it, by its position in the
/// text, an expression of that statement's counters.
using Row = std::map<unsigned, Expr>;

/// Statements that the rows so far have not told apart.
struct Group {
  struct Edge {
    unsigned source, sink;
    /// The dependences that are equal in all rows so far: a union of relations
    /// as `Dependences` has them. There is at least one.
    std::vector<Condition> pairs;
  };

  StatementSet members;
  std::vector<Edge> edges;
  /// For each statement of the nest, the levels of its counters that the rows
  /// so far do not determine, outermost first.
  std::vector<std::vector<unsigned>> openLevels;

  /// The most loops that any member still needs.
  size_t countOpenLevels() const;
  Group select(const StatementSet &subset) const;
  /// The edges, not closed.
  StatementGraph getGraph() const;
};

/// Finds the rows that keep a group's dependences. Its calls throw
/// `isl::exception` once the quota is spent.
class RowFinder {
public:
  /// `root` is the tree of their scop, without conditions, and must outlive
  /// this.
  RowFinder(const Node &root, Dependences &dependences);

  /// All statements, with no row yet.
  Group getWholeNest() const;

  /// Legal rows for `group`, those nearest to the input's order first. In each,
  /// every member that needs the most loops runs through one of its counters,
  /// perhaps shifted. Another member may instead stand at one end of such a
  /// loop, which is what lets the loops of an imperfect nest be interchanged.
  std::vector<Row> findRows(const Group &group) const;

  /// For a group that needs two more loops, the same for all its members: the
  /// row along whose wavefronts no statement depends on itself.
  std::optional<Row> findWavefront(const Group &group) const;

  /// Whether no dependence of `group` points backwards in `row`.
  bool runsForwards(const Group &group, const Row &row) const;

  /// `group` in one iteration of a loop over `row`.
  Group enter(const Group &group, const Row &row) const;

  const LoopPath &getPath(unsigned statement) const { return paths[statement]; }

private:
  const Node &root;
  Dependences &dependences;
  const Loops &enclosing;
  std::vector<LoopPath> paths;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_SEARCH_ROWS_H
