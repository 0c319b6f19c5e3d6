#include "Forms/BandDomains.h"

#include "Analysis/Effects.h"
#include "Forms/Branches.h"
#include "Model/EnclosingContext.h"
#include "polyhedral/Isl/IslSets.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::affine;
using namespace polyperfect;
using poly::Condition;
using poly::Expr;

BandDomains::BandDomains(ArrayRef<AffineForOp> band, uint64_t maxOperations)
    : band(band), reader(band.front()), isl(maxOperations) {
  for (Operation *op = band.front(); op != reader.getAnchor();
       op = op->getParentOp())
    for (Value argument : llvm::reverse(op->getBlock()->getArguments()))
      if (argument.getType().isIndex())
        around.insert(around.begin(), argument);
  unsigned position = 0;
  for (Value counter : around)
    reader.bindLoop(counter, position++);
  for (AffineForOp loop : band)
    reader.bindLoop(loop.getInductionVar(), position++);
  domains[reader.getAnchor()->getBlock()] = {};
}

void BandDomains::addLoop(AffineForOp loop, Domain &domain) {
  std::optional<Expr> counter = reader.read(loop.getInductionVar());
  poly::Loop range = readRange(loop, reader);
  domain.isExact &= counter && !range.lower.empty() && !range.upper.empty();
  if (counter)
    domain.condition.add(poly::iterationsOf(range, counter->depth() - 1));
}

Domain BandDomains::getDomain(Block *block) {
  if (auto known = domains.find(block); known != domains.end())
    return known->second;
  Operation *parent = block->getParentOp();
  Domain domain = getDomain(parent->getBlock());
  domain.isExact &= prove([&] {
    if (auto loop = dyn_cast<AffineForOp>(parent)) {
      addLoop(loop, domain);
      return domain.isExact;
    }
    std::optional<poly::Clause> clause = reader.readBranch(*block->getParent());
    if (clause)
      domain.condition.add(*clause);
    return clause.has_value();
  });
  // Every question is about one run of the band, so it is taken to be reached.
  domain.isExact |= block == band.front()->getBlock();
  return domains[block] = domain;
}

Expr BandDomains::separate(const Expr &expr) const {
  return expr.rewrite([&](Expr::Kind kind, unsigned position) {
    if (kind == Expr::Kind::Parameter)
      return Expr::parameter(around.size() + position);
    return position < around.size() ? Expr::parameter(position)
                                    : Expr::loop(position - around.size());
  });
}

isl::space BandDomains::getSpace(unsigned depth) const {
  return poly::makeSpace(isl, around.size() + reader.getSymbols().size(),
                         depth);
}

isl::set BandDomains::toSet(const Condition &condition,
                            std::optional<unsigned> depth) const {
  return poly::toSet(
      isl, getSpace(depth.value_or(band.size())),
      (condition & reader.getFacts()).rewrite([&](const Expr &expr) {
        return separate(expr);
      }));
}

isl::map BandDomains::toMap(const std::vector<Expr> &results) const {
  isl::space space = getSpace(band.size()), range = getSpace(results.size());
  isl::multi_aff all = isl::multi_aff::zero(isl.manage(
      isl_space_map_from_domain_and_range(space.copy(), range.release())));
  for (auto [position, result] : llvm::enumerate(results))
    all = all.set_at(static_cast<int>(position),
                     poly::toAff(isl, space, separate(result)));
  return all.as_map();
}

isl::map BandDomains::getOrder(unsigned shared) const {
  isl_map *order = isl_map_lex_lt(getSpace(band.size()).release());
  for (int level = 0; level < static_cast<int>(shared); ++level)
    order = isl_map_equate(order, isl_dim_in, level, isl_dim_out, level);
  return isl.manage(order);
}

isl::set BandDomains::getExactParameters() {
  Condition attained;
  // Reading an operand can add a symbol.
  for (unsigned position = 0; position < reader.getSymbols().size();
       ++position) {
    Value value = reader.getSymbols()[position].value;
    Operation *op = value ? value.getDefiningOp() : nullptr;
    AffineMap map = getComputedMap(op);
    auto sides = map ? reader.read(map, op->getOperands()) : std::nullopt;
    if (!sides)
      continue;
    auto relate = isa<AffineMinOp>(op) ? poly::atLeast : poly::atMost;
    std::vector<poly::Constraint> cases;
    for (const Expr &side : *sides)
      cases.push_back(relate(Expr::parameter(position), side));
    attained.add(poly::Clause::anyOf(cases));
  }
  return toSet(attained, 0).params();
}

bool BandDomains::prove(function_ref<bool()> proof) {
  try {
    return proof();
  } catch (const isl::exception &) {
    return false;
  } catch (const poly::Overflow &) {
    return false;
  }
}

bool BandDomains::isNeverEmpty(unsigned level) {
  AffineForOp loop = band[level];
  Condition reached = getDomain(loop->getBlock()).condition;
  poly::Loop range = readRange(loop, reader);
  return !range.lower.empty() && !range.upper.empty() && prove([&] {
    for (const Expr &start : range.lower) {
      for (const Expr &end : range.upper) {
        isl::set empty = toSet(reached & poly::atLeast(start, end));
        if (!empty.is_empty() &&
            !empty.intersect_params(getExactParameters()).is_empty())
          return false;
      }
    }
    return true;
  });
}

bool BandDomains::isSetBeforeRead(unsigned position, unsigned level) {
  AffineForOp loop = band.back();
  OpOperand *next = &loop.getBody()->getTerminator()->getOpOperand(position);
  Domain hull = getDomain(loop.getBody());
  return hull.isExact && prove([&] {
           isl::set all = toSet(hull.condition);
           isl::set read = isl::set::empty(all.space()), keeps = read;
           // Values, each with iterations in which it is the old value.
           SmallVector<std::pair<Value, isl::set>> copies{
               {loop.getRegionIterArgs()[position], all}};
           while (!copies.empty()) {
             auto [value, where] = copies.pop_back_val();
             for (OpOperand &use : value.getUses()) {
               Operation *user = use.getOwner();
               isl::set used = where.intersect(
                   toSet(getDomain(user->getBlock()).condition));
               if (&use == next)
                 keeps = keeps.unite(used);
               else if (user->hasTrait<OpTrait::IsTerminator>() &&
                        isBranch(user->getParentOp()))
                 copies.emplace_back(
                     user->getParentOp()->getResult(use.getOperandNumber()),
                     used);
               else
                 read = read.unite(used);
             }
           }
           return read.is_subset(all.subtract(keeps).apply(getOrder(level)));
         });
}
