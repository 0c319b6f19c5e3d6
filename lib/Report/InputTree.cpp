#include "Report/InputTree.h"

#include "polyhedral/Stages/AbsorbIfs.h"

#include "llvm/ADT/STLExtras.h"

using namespace polyperfect;
using namespace polyperfect::report;

InputTree::InputTree(const poly::Scop &scop)
    : scop(scop), root(scop.root), instanceSets(scop.bodies.size()) {
  poly::absorbIfs(root);
  for (const poly::Loop &loop : scop.enclosing)
    loops.push_back(&loop);
  addLoop(root, scop.enclosing.size(), poly::iterationsOf(scop.enclosing));
}

void InputTree::addLoop(const poly::Node &loop, unsigned level,
                        const poly::Condition &outer) {
  loops.push_back(&loop.loop);
  poly::Condition iterations = outer & poly::iterationsOf(loop.loop, level);
  size_t loopsAhead =
      llvm::count_if(loop.children, std::mem_fn(&poly::Node::isLoop));
  Role role = loopsAhead > 0 ? Role::Prologue : Role::Body;
  for (const poly::Node &child : loop.children) {
    if (!child.isLoop()) {
      instanceSets[child.statement.id] = {role, &loop, level + 1,
                                          iterations & child.statement.domain};
      continue;
    }
    addLoop(child, level + 1, iterations);
    if (--loopsAhead == 0)
      role = Role::Epilogue;
  }
}

void report::forEachParameter(const poly::Condition &condition,
                              const std::function<void(unsigned)> &visit) {
  for (const poly::Clause &clause : condition.clauses())
    for (const poly::Constraint &constraint : clause.constraints)
      constraint.expr.forEachVariable([&](const poly::Expr::Term &term) {
        if (term.kind == poly::Expr::Kind::Parameter)
          visit(term.number);
      });
}
