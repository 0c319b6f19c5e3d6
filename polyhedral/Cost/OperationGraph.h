// The operations of one iteration, and how far apart a mapper may place them.
//
// The mapper knows only the values of a body. It gives each operation a level:
// the latest cycle in which it can start without making the iteration longer.
// At an initiation interval of II, it places the operation in one of the first
// II cycles that are after its operands and not before its level.
//
// So take an access `a` and, d iterations later, an access `b` to its cell.
// What `b` needs runs before `b`. Beyond that, let the longest chain into `a`
// have k operations, and the longest out of `b` have h. Each of the k is at
// most II - 1 cycles late, and the levels of the two differ by at most h. So
// `a` is done in time if d * II >= k * (II - 1) + h + 1. That holds for every
// II, and so on an array of any size, if and only if d >= k and d > h.
#ifndef POLYPERFECT_POLYHEDRAL_COST_OPERATIONGRAPH_H
#define POLYPERFECT_POLYHEDRAL_COST_OPERATIONGRAPH_H

#include <optional>
#include <vector>

namespace polyperfect::poly {

class OperationGraph {
public:
  using Vertex = unsigned;

  /// Adds a chain of `delay` operations that needs `inputs`, and may also need
  /// `possibleInputs`. These make paths longer, but no order rests on them.
  Vertex add(unsigned delay, std::vector<Vertex> inputs,
             const std::vector<Vertex> &possibleInputs = {});
  /// Adds a value that the iteration before has computed.
  Vertex addRegister(unsigned delay);

  /// The operations on the longest path that ends with `vertex`.
  unsigned getDepth(Vertex vertex) const { return operations[vertex].depth; }
  /// For each vertex, the operations that follow it on its longest path.
  std::vector<unsigned> findHeights() const;
  /// Without the operations of `from`.
  std::optional<unsigned> findLongestPath(Vertex from, Vertex to) const;

  /// For each vertex, the fewest iterations by which `later` must follow it to
  /// run after it in every schedule. That is 0 for those that `later` needs.
  std::vector<unsigned> findSafeDistances(Vertex later) const;

  /// `to` ends at least `delay` after `from` did, `distance` iterations before.
  struct BackEdge {
    Vertex from, to;
    int delay;
    unsigned distance;
  };

  /// The longest path.
  unsigned findDepth() const;
  unsigned getDelay(Vertex vertex) const { return operations[vertex].delay; }
  /// Whether each cycle through `edges` fits if iterations start `ii` apart.
  bool admits(unsigned ii, const std::vector<BackEdge> &edges) const;

private:
  struct Operation {
    unsigned delay, depth;
    /// The first `numCertain` are certain.
    std::vector<Vertex> inputs;
    unsigned numCertain;
    bool isRegister = false;
  };

  /// Marks `vertex` and all that it needs.
  std::vector<bool> markProducers(Vertex vertex, bool wantsCertain) const;

  /// Each comes after its inputs.
  std::vector<Operation> operations;
};

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_OPERATIONGRAPH_H
