#include "polyhedral/Model/ScopKey.h"

using namespace polyperfect;
using namespace polyperfect::poly;

Fingerprint &poly::operator<<(Fingerprint &key, const Loop &loop) {
  return key << loop.lower << loop.upper << loop.step << loop.sources;
}

Fingerprint &poly::operator<<(Fingerprint &key, const Storage &storage) {
  return key << int64_t(storage.origin) << storage.isRegister << storage.scope
             << storage.isExpandable << storage.bytes << storage.fitsInMemory
             << storage.isTensor << storage.distinctGroup
             << storage.rowSubscript;
}

Fingerprint &poly::operator<<(Fingerprint &key, const Access &access) {
  return key << access.storage << access.reads << access.writes
             << access.subscripts << access.condition << access.mayWrap;
}

Fingerprint &poly::operator<<(Fingerprint &key, const StatementBody &body) {
  return key << int64_t(body.kind) << body.accesses << body.size
             << body.datapath << body.isConvergent << body.codeNumber;
}

Fingerprint &poly::operator<<(Fingerprint &key, const Node &node) {
  const Statement &statement = node.statement;
  return key << int64_t(node.kind) << statement.id << statement.counters
             << statement.scopeCounters << statement.domain
             << int64_t(statement.placement) << node.loop << node.condition
             << node.children << node.dataTest;
}

Fingerprint &poly::operator<<(Fingerprint &key, const Scop &scop) {
  key << scop.numParameters << int64_t(scop.parallelism.size());
  for (unsigned k = 0; k < scop.numParameters; ++k)
    key << int64_t(scop.intervalOf(k).least)
        << int64_t(scop.intervalOf(k).greatest);
  for (const Parallelism &loop : scop.parallelism)
    key << loop.kind << std::string_view(loop.name) << loop.isMapped
        << loop.hasReduction << loop.takesValues;
  key << int64_t(scop.unrollFactors.size());
  for (auto [source, factor] : scop.unrollFactors)
    key << source << factor;
  return key << scop.areParametersRelated << scop.nonAffineParameters
             << scop.enclosing << scop.context << scop.storages << scop.bodies
             << scop.root << scop.indexWidth;
}
