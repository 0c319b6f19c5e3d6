#include "polyhedral/Stages/AbsorbIfs.h"

using namespace polyperfect;
using namespace polyperfect::poly;

bool poly::absorbIfs(Node &root) {
  bool found = false;
  std::vector<Node> body;
  for (Node &child : root.children) {
    found |= absorbIfs(child);
    if (child.kind != Node::Kind::If) {
      body.push_back(std::move(child));
      continue;
    }
    found = true;
    child.forEachStatement([&](Statement &statement) {
      statement.domain = child.condition & statement.domain;
    });
    for (Node &inner : child.children)
      body.push_back(std::move(inner));
  }
  root.children = std::move(body);
  return found;
}
