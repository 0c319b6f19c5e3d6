#include "polyhedral/Cost/Pipeline.h"

#include <algorithm>
#include <utility>

using namespace polyperfect;
using namespace polyperfect::poly;

using Home = Pipeline::Home;

static void placeArrays(const std::vector<bool> &isExpanded,
                        Pipeline &pipeline) {
  for (size_t storage = 0; storage < isExpanded.size(); ++storage)
    if (isExpanded[storage])
      pipeline.homes[storage] = Home::Array;
}

Pipeline poly::pipelineOf(const PerfectNest &perfect, const Scop &scop,
                          const std::vector<bool> &isExpanded) {
  Pipeline pipeline{perfect.loops, perfect.numEnclosing, perfect.entry, {}, {}};
  pipeline.numOuter = perfect.getFirstOwnLoop();
  pipeline.numShared = std::max(perfect.numEnclosing, perfect.numShared);
  for (const Block &block : perfect.blocks) {
    if (block.required.isNever())
      continue;
    for (Statement statement : block.statements) {
      statement.domain = block.required;
      pipeline.body.push_back({std::move(statement), block.required});
    }
  }
  pipeline.homes.resize(scop.storages.size());
  for (const Carried &carried : perfect.carried)
    pipeline.homes[carried.storage] = Home::IterArgs;
  for (const Scratch &scratch : perfect.scratch)
    pipeline.homes[scratch.storage] = Home::Cell;
  placeArrays(isExpanded, pipeline);
  return pipeline;
}

bool poly::isCode(const Statement &statement, const Scop &scop,
                  const std::vector<bool> &isExpanded) {
  const StatementBody &body = scop.bodies[statement.id];
  return body.size > 0 || !statement.domain.isAlways() ||
         std::any_of(body.accesses.begin(), body.accesses.end(),
                     [&](const Access &access) {
                       return access.storage &&
                              *access.storage < isExpanded.size() &&
                              isExpanded[*access.storage];
                     });
}

/// Moves into the entry of `leaf` what all its statements test of outer loops.
static void hoistCommonTests(Pipeline &leaf) {
  Condition common;
  for (size_t k = 0;
       !leaf.body.empty() && k < leaf.body[0].guard.clauses().size(); ++k)
    if (Condition test = leaf.body[0].guard.clauses()[k];
        test.depth() < leaf.loops.size() &&
        std::all_of(leaf.body.begin(), leaf.body.end(),
                    [&](const Pipeline::Part &part) {
                      return part.guard.containsAll(test);
                    }))
      common.add(test);
  if (common.isAlways())
    return;
  for (Pipeline::Part &part : leaf.body) {
    for (size_t k = part.guard.clauses().size(); k-- > 0;)
      if (common.contains(part.guard.clauses()[k]))
        part.guard = part.guard.without(k);
    part.statement.domain = part.guard;
  }
  leaf.numOuter = std::max(leaf.numOuter, common.depth());
  leaf.entry.add(common);
}

namespace {

class SegmentFinder {
public:
  SegmentFinder(const Scop &scop, const std::vector<bool> &isExpanded)
      : scop(scop), isExpanded(isExpanded), numShared(scop.enclosing.size()) {}

  /// `outer` is the pipeline as far as it is known outside `node`.
  void visit(const Node &node, Pipeline outer) {
    unsigned depth = outer.loops.size();
    if (node.isLoop())
      outer.loops.push_back(node.loop);
    else
      outer.entry.add(node.condition);
    if (node.dataTest)
      outer.share /= 2;
    const std::vector<Node> &all = node.children;
    if (node.isLoop() && std::all_of(all.begin(), all.end(), isStatement)) {
      hoistCommonTests(add(std::move(outer), all.begin(), all.end()));
    } else {
      if (!node.isLoop() ||
          std::count_if(all.begin(), all.end(), [&](const Node &child) {
            return !isStatement(child) ||
                   isCode(child.statement, scop, isExpanded);
          }) > 1)
        outer.numOuter = outer.loops.size();
      for (auto next = all.begin(); next != all.end();) {
        auto end = std::find_if_not(next, all.end(), isStatement);
        if (end == next)
          visit(*end++, outer);
        else
          add(outer, next, end).numOuter = outer.loops.size();
        next = end;
      }
    }
    numShared = std::min(numShared, depth);
  }

  std::vector<Pipeline> found;

private:
  using Iterator = std::vector<Node>::const_iterator;

  static bool isStatement(const Node &node) {
    return node.kind == Node::Kind::Statement;
  }

  Pipeline &add(Pipeline pipeline, Iterator begin, Iterator end) {
    for (; begin != end; ++begin)
      pipeline.body.push_back({begin->statement, begin->statement.domain});
    pipeline.homes.assign(scop.storages.size(), Home::IterArgs);
    placeArrays(isExpanded, pipeline);
    pipeline.numShared = std::exchange(numShared, pipeline.loops.size());
    return found.emplace_back(std::move(pipeline));
  }

  const Scop &scop;
  const std::vector<bool> &isExpanded;
  /// The loops that were not left since the last pipeline.
  unsigned numShared;
};

} // namespace

std::vector<Pipeline> poly::findSegments(const Node &root, const Scop &scop,
                                         const std::vector<bool> &isExpanded) {
  SegmentFinder finder(scop, isExpanded);
  finder.visit(root,
               {scop.enclosing, unsigned(scop.enclosing.size()), {}, {}, {}});
  return std::move(finder.found);
}

std::vector<Pipeline> poly::findPipelines(const Scop &scop) {
  std::vector<Pipeline> all = findSegments(scop.root, scop, {});
  all.erase(std::remove_if(all.begin(), all.end(),
                           std::mem_fn(&Pipeline::isStraight)),
            all.end());
  return all;
}
