#include "polyhedral/Analysis/StatementGraph.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

void poly::closeTransitively(StatementGraph &graph) {
  for (size_t via = 0; via < graph.size(); ++via) {
    graph[via].set(via);
    for (StatementSet &reached : graph)
      if (reached[via])
        reached |= graph[via];
  }
}

std::vector<StatementSet> poly::findComponents(const StatementGraph &graph,
                                               const StatementSet &members) {
  std::vector<StatementSet> ordered;
  for (StatementSet left = members; left.any();)
    for (size_t k = 0; k < graph.size(); ++k) {
      StatementSet before;
      for (size_t other = 0; left[k] && other < graph.size(); ++other)
        before[other] = left[other] && graph[other][k];
      if (left[k] && (before & ~graph[k]).none()) {
        ordered.push_back(before);
        left &= ~before;
        break;
      }
    }
  return ordered;
}

static void appendLoopPaths(const Node &node, LoopPath &path,
                            std::vector<LoopPath> &paths) {
  if (!node.isLoop())
    return paths.push_back(path);
  path.push_back(&node);
  for (const Node &child : node.children)
    appendLoopPaths(child, path, paths);
  path.pop_back();
}

std::vector<LoopPath> poly::findLoopPaths(const Node &root) {
  std::vector<LoopPath> paths;
  LoopPath path;
  appendLoopPaths(root, path, paths);
  return paths;
}

unsigned poly::countCommonLoops(const LoopPath &a, const LoopPath &b) {
  return std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
         a.begin();
}

/// `next` numbers the statements.
static Node selectFrom(const Node &loop, const StatementSet &members,
                       size_t &next) {
  Node part(loop.loop, {});
  for (const Node &child : loop.children) {
    if (!child.isLoop()) {
      if (members[next++])
        part.children.push_back(child);
    } else if (Node inner = selectFrom(child, members, next);
               !inner.children.empty()) {
      part.children.push_back(std::move(inner));
    }
  }
  return part;
}

Node poly::selectStatements(const Node &root, const StatementSet &members) {
  size_t next = 0;
  return selectFrom(root, members, next);
}
