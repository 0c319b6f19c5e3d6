#include "polyhedral/Cost/OperationGraph.h"

#include <algorithm>

using namespace polyperfect::poly;

OperationGraph::Vertex
OperationGraph::add(unsigned delay, std::vector<Vertex> inputs,
                    const std::vector<Vertex> &possibleInputs) {
  unsigned numCertain = inputs.size(), start = 0;
  inputs.insert(inputs.end(), possibleInputs.begin(), possibleInputs.end());
  for (Vertex input : inputs)
    start = std::max(start, operations[input].depth);
  operations.push_back({delay, start + delay, std::move(inputs), numCertain});
  return operations.size() - 1;
}

OperationGraph::Vertex OperationGraph::addRegister(unsigned delay) {
  Vertex vertex = add(delay, {});
  operations[vertex].isRegister = true;
  return vertex;
}

std::vector<unsigned> OperationGraph::findHeights() const {
  std::vector<unsigned> heights(operations.size());
  for (Vertex vertex = operations.size(); vertex-- > 0;)
    for (Vertex input : operations[vertex].inputs)
      heights[input] =
          std::max(heights[input], heights[vertex] + operations[vertex].delay);
  return heights;
}

std::optional<unsigned> OperationGraph::findLongestPath(Vertex from,
                                                        Vertex to) const {
  std::vector<std::optional<unsigned>> lengths(operations.size());
  lengths[from] = 0;
  for (Vertex next = from + 1; next <= to; ++next)
    for (Vertex input : operations[next].inputs)
      if (lengths[input])
        lengths[next] = std::max(lengths[next].value_or(0),
                                 *lengths[input] + operations[next].delay);
  return lengths[to];
}

std::vector<bool> OperationGraph::markProducers(Vertex vertex,
                                                bool wantsCertain) const {
  std::vector<bool> isMarked(operations.size());
  isMarked[vertex] = true;
  for (Vertex next = vertex + 1; next-- > 0;) {
    const Operation &operation = operations[next];
    size_t count =
        wantsCertain ? operation.numCertain : operation.inputs.size();
    for (size_t k = 0; isMarked[next] && k < count; ++k)
      isMarked[operation.inputs[k]] = true;
  }
  return isMarked;
}

std::vector<unsigned> OperationGraph::findSafeDistances(Vertex later) const {
  std::vector<unsigned> heights = findHeights();
  // On a cycle through a register, levels are as early as the register allows.
  unsigned height = heights[later];
  std::vector<bool> mayBeNeeded = markProducers(later, /*wantsCertain=*/false);
  for (Vertex vertex = 0; vertex < later; ++vertex)
    if (mayBeNeeded[vertex] && operations[vertex].isRegister)
      height = std::max(height, heights[vertex]);

  std::vector<bool> isNeeded = markProducers(later, /*wantsCertain=*/true);
  std::vector<unsigned> chains(operations.size()), distances(operations.size());
  for (Vertex vertex = 0; vertex < operations.size(); ++vertex) {
    if (isNeeded[vertex])
      continue;
    for (Vertex input : operations[vertex].inputs)
      chains[vertex] = std::max(chains[vertex], chains[input]);
    chains[vertex] += operations[vertex].delay;
    distances[vertex] = std::max(chains[vertex], height + 1);
  }
  return distances;
}

unsigned OperationGraph::findDepth() const {
  unsigned depth = 0;
  for (const Operation &operation : operations)
    depth = std::max(depth, operation.depth);
  return depth;
}

// Bellman and Ford's algorithm. One sweep settles all forward edges, so a round
// for each back edge is enough.
bool OperationGraph::admits(unsigned ii,
                            const std::vector<BackEdge> &edges) const {
  std::vector<int64_t> ends(operations.size());
  for (size_t round = 0; round <= edges.size(); ++round) {
    for (Vertex vertex = 0; vertex < operations.size(); ++vertex)
      for (Vertex input : operations[vertex].inputs)
        ends[vertex] =
            std::max(ends[vertex], ends[input] + operations[vertex].delay);
    bool hasMoved = false;
    for (const BackEdge &edge : edges)
      if (int64_t end =
              ends[edge.from] + edge.delay - int64_t(ii) * edge.distance;
          end > ends[edge.to]) {
        ends[edge.to] = end;
        hasMoved = true;
      }
    if (!hasMoved)
      return true;
  }
  return false;
}
