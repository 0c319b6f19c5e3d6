#include "Model/EqualCode.h"

#include "mlir/IR/OperationSupport.h"

using namespace mlir;
using namespace polyperfect;

/// A statement is compared with this many before it.
static constexpr size_t kMaxCodeDistance = 32;

static bool standsAlone(const StatementCode &code) {
  return !code.ops.empty() && code.predicates.empty() && code.outputs.empty() &&
         code.transfers.empty();
}

static bool areLikeCounters(Value a, Value b, const NestModel &model) {
  auto first = model.levels.find(a), second = model.levels.find(b);
  return first != model.levels.end() && second != model.levels.end() &&
         first->second == second->second &&
         affine::getForInductionVarOwner(a).getStep() ==
             affine::getForInductionVarOwner(b).getStep();
}

static bool areCopies(const StatementCode &a, const StatementCode &b,
                      const NestModel &model) {
  DenseMap<Value, Value> counterparts;
  auto check = [&](Value one, Value other) {
    Value known = counterparts.lookup(one);
    return success(known ? known == other
                         : one == other || areLikeCounters(one, other, model));
  };
  auto mark = [&](Value one, Value other) { counterparts[one] = other; };
  return standsAlone(a) && standsAlone(b) &&
         std::equal(a.ops.begin(), a.ops.end(), b.ops.begin(), b.ops.end(),
                    [&](Operation *one, Operation *other) {
                      return OperationEquivalence::isEquivalentTo(
                          one, other, check, mark,
                          OperationEquivalence::IgnoreLocations);
                    });
}

void polyperfect::numberEqualCode(NestModel &model) {
  std::vector<poly::StatementBody> &bodies = model.scop.bodies;
  for (size_t later = 1; later < bodies.size(); ++later)
    for (size_t back = 1; back <= std::min(later, kMaxCodeDistance); ++back)
      if (size_t earlier = later - back;
          areCopies(model.code[earlier], model.code[later], model)) {
        bodies[later].codeNumber = bodies[earlier].codeNumber =
            bodies[earlier].codeNumber.value_or(earlier);
        break;
      }
}
