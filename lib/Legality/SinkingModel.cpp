#include "Legality/SinkingModel.h"

#include "Analysis/EnclosingContext.h"
#include "Analysis/Threads.h"
#include "Model/StatementBodies.h"
#include "polyhedral/Isl/IslSets.h"

using namespace mlir;
using namespace polyperfect;
using namespace polyperfect::legality;
using poly::Condition;
using poly::Expr;

SinkingModel::SinkingModel(const LoopChain &band, const NestRequest &request,
                           const poly::IslContext &isl)
    : band(band), isl(isl), reader(band.front()),
      facts(band.front(), request.facts),
      dependences(model.scop, parameters, /*maxOperations=*/0) {
  readEnclosingContext(band.front(), reader, model.scop);
  readLoops();
  readStatements(request);
  addFacts();
}

void SinkingModel::addFacts() {
  Condition known = facts.describe(getSymbols());
  isAssuming |= !known.isAlways();
  model.scop.context.add(known);
}

void SinkingModel::readLoops() {
  loops = model.scop.enclosing;
  if (loops.size() + band.size() > poly::kMaxDepth)
    throw poly::Refusal("the nest has more than " +
                        std::to_string(poly::kMaxDepth) + " levels of loops");
  for (affine::AffineForOp loop : band) {
    poly::Loop range = readRange(loop, reader);
    if (range.lower.empty() || range.upper.empty())
      throw poly::Refusal("a bound is not quasi-affine");
    reader.enter(loop.getInductionVar(), range);
    loops.push_back(std::move(range));
  }
}

static bool isSingleCell(Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  return type &&
         llvm::all_of(type.getShape(), [](int64_t n) { return n == 1; });
}

void SinkingModel::readStatements(const NestRequest &request) {
  LoopTree tree(band);
  BodyBuilder bodies(model, tree, reader, request);
  for (const Statement &statement : findStatements(band)) {
    std::vector<Access> accesses;
    unsigned depth = getNumAround() + statement.level + 1;
    for (const Effect &effect : collectEffects(statement.op)) {
      isl.charge(1);
      auto [access, isCertain] = bodies.readAccess(effect, statement.op);
      bool isElement = asElementAccess(effect.op).has_value();
      Value buffer = isElement ? model.storageValues[*access.storage] : nullptr;
      bool hasKnownCell =
          isElement && !tree.defines(buffer) &&
          (isSingleCell(buffer) ||
           (!access.subscripts.empty() &&
            !llvm::is_contained(access.subscripts, std::nullopt)));
      accesses.push_back(
          {effect,
           {unsigned(model.scop.bodies.size()), poly::loopCounters(depth)},
           toSet(poly::iterationsOf(loops, depth) & access.condition),
           isCertain,
           isElement,
           hasKnownCell});
      model.scop.bodies.emplace_back().accesses = {std::move(access)};
    }
    statements.push_back({statement, std::move(accesses)});
  }
  // Nothing else overlaps a buffer whose address goes nowhere, such as the cell
  // of an `iter_arg`.
  for (auto [storage, buffer] :
       llvm::zip(model.scop.storages, model.storageValues))
    if (!storage.scope && !mayBeSharedByThreads(buffer))
      storage.scope = getNumAround();
}

/// In a relation, the counters of the second instance follow those of the
/// first.
Expr SinkingModel::separate(const Expr &expr) const {
  unsigned numAround = getNumAround();
  return expr.rewrite([&](Expr::Kind kind, unsigned position) {
    if (kind == Expr::Kind::Parameter)
      return Expr::parameter(numAround + position);
    if (position >= poly::kMaxDepth)
      return Expr::loop(band.size() + position - poly::kMaxDepth - numAround);
    return position < numAround ? Expr::parameter(position)
                                : Expr::loop(position - numAround);
  });
}

isl::space SinkingModel::getSpace(unsigned rank) const {
  return poly::makeSpace(isl, getNumAround() + getSymbols().size(), rank);
}

isl::set SinkingModel::toSet(const Condition &condition, unsigned rank) const {
  return poly::toSet(
      isl, getSpace(rank),
      (condition & model.scop.context & reader.facts)
          .rewrite([&](const Expr &expr) { return separate(expr); }));
}

isl::set SinkingModel::toSet(const Condition &condition) const {
  return toSet(condition, band.size());
}

isl::map SinkingModel::toMap(const std::vector<Expr> &results) const {
  isl::space space = getSpace(band.size()), range = getSpace(results.size());
  isl::multi_aff all = isl::multi_aff::zero(isl.manage(
      isl_space_map_from_domain_and_range(space.copy(), range.release())));
  for (auto [position, result] : llvm::enumerate(results))
    all = all.set_at(static_cast<int>(position),
                     poly::toAff(isl, space, separate(result)));
  return all.as_map();
}

isl::set SinkingModel::getHull(unsigned level) const {
  return toSet(poly::iterationsOf(loops, getNumAround() + level + 1));
}

isl::set SinkingModel::getDomain(const Statement &statement, Operation *op) {
  Condition tests = readTestsAround(op, statement.op, reader).condition;
  return toSet(poly::iterationsOf(loops, getNumAround() + statement.level + 1) &
               tests);
}

isl::map SinkingModel::getOrder(unsigned shared) const {
  isl_map *order = isl_map_lex_lt(getSpace(band.size()).release());
  for (int level = 0; level < static_cast<int>(shared); ++level)
    order = isl_map_equate(order, isl_dim_in, level, isl_dim_out, level);
  return isl.manage(order);
}

isl::map SinkingModel::findConflicts(const Access &a, const Access &b) const {
  isl.charge(1);
  std::vector<poly::Dependences::Conflict> conflicts =
      dependences.listConflicts(
          poly::StatementInstances(a.statement, loops,
                                   a.statement.counters.size()),
          poly::StatementInstances(b.statement, loops,
                                   b.statement.counters.size()),
          getNumAround());
  if (conflicts.empty())
    return {};
  isl::set pairs = toSet(conflicts.front().pairs, 2 * band.size());
  return isl.manage(isl_map_move_dims(isl_map_from_range(pairs.release()),
                                      isl_dim_in, 0, isl_dim_out, 0,
                                      band.size()));
}

bool SinkingModel::areConflictsExact(const Access &a, const Access &b) const {
  return a.hasKnownCell && b.hasKnownCell &&
         getModelled(a).storage == getModelled(b).storage;
}

isl::set SinkingModel::findOutOfBounds(const Access &access) const {
  const poly::Access &modelled = getModelled(access);
  auto type = dyn_cast<MemRefType>(access.memref.getType());
  if (!access.hasKnownCell || !type.hasStaticShape() ||
      model.storageValues[*modelled.storage] != access.memref)
    return access.domain;
  Condition inside;
  for (auto [subscript, size] : llvm::zip(modelled.subscripts, type.getShape()))
    inside.add(poly::Clause({poly::atLeast(subscript.value_or(-1), 0),
                             poly::below(subscript.value_or(-1), size)},
                            false));
  return access.domain.subtract(toSet(inside));
}

isl::set SinkingModel::getExactParameters() {
  Condition attained;
  // Reading an operand can add a symbol.
  for (unsigned position = 0; position < getSymbols().size(); ++position) {
    Value value = getSymbols()[position].value;
    Operation *op = value ? value.getDefiningOp() : nullptr;
    AffineMap map = getComputedMap(op);
    auto sides = map ? reader.read(map, op->getOperands()) : std::nullopt;
    if (!sides)
      continue;
    auto relate = isa<affine::AffineMinOp>(op) ? poly::atLeast : poly::atMost;
    std::vector<poly::Constraint> cases;
    for (const Expr &side : *sides)
      cases.push_back(relate(Expr::parameter(position), side));
    attained.add(poly::Clause::anyOf(cases));
  }
  addFacts();
  return toSet(attained, 0).params();
}
