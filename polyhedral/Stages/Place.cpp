#include "polyhedral/Stages/Place.h"

#include <algorithm>

using namespace polyperfect;
using namespace polyperfect::poly;

namespace {

class Placer {
public:
  Placer(const std::vector<bool> &isExpanded, Dependences &dependences)
      : scop(dependences.getScop()), isExpanded(isExpanded),
        dependences(dependences), registers(scop.storages.size()) {}

  void placeBody(Node &loop, Loops &loops) {
    std::optional<std::vector<StatementInstances>> writers;
    std::vector<bool> goesFirst;
    ++run;
    for (Node &child : loop.children) {
      if (child.isLoop()) {
        loops.push_back(loop.loop);
        placeBody(child, loops);
        loops.pop_back();
        // The statements that the sets point to have moved.
        writers.reset();
        ++run;
      }
      goesFirst.push_back(
          !child.isLoop() &&
          placeStatement(child.statement, loop, loops, writers));
    }
    // At the top they do not come between statements that could share a guard.
    std::vector<Node> body;
    for (bool first : {true, false})
      for (size_t k = 0; k < goesFirst.size(); ++k)
        if (goesFirst[k] == first)
          body.push_back(std::move(loop.children[k]));
    loop.children = std::move(body);
  }

private:
  struct Register {
    /// It has its value throughout the iteration in which it is computed.
    bool isSteady = false;
    bool startsOnEntry = false;
    /// The stretch of statements, between two loops, that computes it once.
    unsigned runOfWriter = 0;
  };

  template <typename Test>
  bool allRegistersRead(const StatementBody &body, Test test) const {
    return std::all_of(
        body.accesses.begin(), body.accesses.end(), [&](const Access &use) {
          return !use.reads || !use.storage ||
                 !scop.storages[*use.storage].isRegister || test(*use.storage);
        });
  }

  bool isCleared(const Statement &load, const Node &loop, Loops loops,
                 std::optional<std::vector<StatementInstances>> &writers) {
    if (!writers) {
      writers = collectInstances(loop, loops);
      auto leavesMemory = [&](const StatementInstances &instances) {
        const auto &accesses = scop.bodies[instances.statement->id].accesses;
        return std::none_of(accesses.begin(), accesses.end(), [&](auto &use) {
          return use.writes &&
                 !(use.storage && scop.storages[*use.storage].isRegister);
        });
      };
      writers->erase(
          std::remove_if(writers->begin(), writers->end(), leavesMemory),
          writers->end());
    }
    loops.push_back(loop.loop);
    StatementInstances instances(load, loops, loops.size());
    return std::none_of(
        writers->begin(), writers->end(), [&](const StatementInstances &other) {
          return dependences.mayConflict(instances, other, loops.size(),
                                         ConflictKind::ReadOverwritten);
        });
  }

  /// Returns whether the statement can run anywhere in its loop's iteration.
  bool placeStatement(Statement &statement, const Node &loop,
                      const Loops &loops,
                      std::optional<std::vector<StatementInstances>> &writers) {
    const StatementBody &body = scop.bodies[statement.id];
    bool touchesArray = std::any_of(
        body.accesses.begin(), body.accesses.end(), [&](const Access &use) {
          return use.storage && isExpanded[*use.storage];
        });
    bool hasSteadyOperands = allRegistersRead(
        body, [&](unsigned read) { return registers[read].isSteady; });
    // If an operand is computed once anyway, the result is as cheap to carry.
    auto isFromElsewhere = [&](unsigned read) {
      return registers[read].runOfWriter != run;
    };
    auto isAtHand = [&](unsigned read) {
      return registers[read].startsOnEntry || !scop.isPrivate(read);
    };

    // A tensor, which is no plain data, does not bufferize if it is carried.
    bool makesPlainData = std::all_of(
        body.accesses.begin(), body.accesses.end(), [&](const Access &use) {
          return !use.writes || !use.storage ||
                 scop.storages[*use.storage].isExpandable;
        });

    if (touchesArray)
      statement.placement = Placement::Once;
    else if (body.kind == StatementBody::Kind::Start &&
             allRegistersRead(body, isAtHand))
      statement.placement = Placement::OnEntry;
    else if ((body.kind == StatementBody::Kind::Pure &&
              (!makesPlainData || allRegistersRead(body, isFromElsewhere))) ||
             (body.kind == StatementBody::Kind::Load && hasSteadyOperands &&
              isCleared(statement, loop, loops, writers)))
      statement.placement = Placement::Repeated;

    bool isSteady =
        statement.placement == Placement::Repeated && hasSteadyOperands;
    for (const Access &use : body.accesses) {
      if (!use.writes || !use.storage)
        continue;
      Register &written = registers[*use.storage];
      written.isSteady = isSteady;
      written.startsOnEntry |= statement.placement == Placement::OnEntry;
      written.runOfWriter = statement.placement == Placement::Once ? run : 0;
    }
    return isSteady;
  }

  const Scop &scop;
  const std::vector<bool> &isExpanded;
  Dependences &dependences;
  std::vector<Register> registers;
  unsigned run = 0;
};

} // namespace

void poly::place(Node &root, const std::vector<bool> &isExpanded,
                 Dependences &dependences) {
  Loops loops = dependences.getScop().enclosing;
  Placer(isExpanded, dependences).placeBody(root, loops);
}
