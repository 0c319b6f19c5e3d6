#include "polyhedral/Schedule/ScheduleTree.h"

#include "polyhedral/Isl/IslSets.h"

#include <isl/printer.h>
#include <isl/schedule_node.h>

#include <cstdlib>
#include <map>

using namespace polyperfect;
using namespace polyperfect::poly;

std::string poly::nameOf(const Statement &statement) {
  return "S" + std::to_string(statement.id);
}

/// `{ [i] }` as `{ Sk[i] }`.
static isl::set named(isl::set set, const Statement &statement,
                      const IslContext &isl) {
  return isl.manage(
      isl_set_set_tuple_name(set.release(), nameOf(statement).c_str()));
}

/// `[{ Sk[i] -> [i_first] }, ..., { Sk[i] -> [i_(first + count - 1)] }]` for
/// all statements of `domain`.
static isl_multi_union_pw_aff *counters(const isl::union_set &domain,
                                        unsigned first, unsigned count) {
  isl_union_pw_multi_aff *all =
      isl_union_pw_multi_aff_empty(isl_union_set_get_space(domain.get()));
  domain.foreach_set([&](const isl::set &statement) {
    isl_multi_aff *own = isl_multi_aff_project_out_map(
        isl_set_get_space(statement.get()), isl_dim_set, first + count,
        statement.tuple_dim() - first - count);
    own = isl_multi_aff_drop_dims(own, isl_dim_out, 0, first);
    own = isl_multi_aff_reset_tuple_id(own, isl_dim_out);
    all = isl_union_pw_multi_aff_add_pw_multi_aff(
        all, isl_pw_multi_aff_from_multi_aff(own));
  });
  return isl_multi_union_pw_aff_from_union_pw_multi_aff(all);
}

/// Halving keeps the cost of a long sequence near linear.
static isl::schedule joinHalves(const std::vector<isl::schedule> &parts,
                                size_t begin, size_t end,
                                const IslContext &isl) {
  if (end - begin == 1)
    return parts[begin];
  size_t middle = (begin + end) / 2;
  isl::schedule first = joinHalves(parts, begin, middle, isl);
  isl::schedule second = joinHalves(parts, middle, end, isl);
  return isl.manage(isl_schedule_sequence(first.release(), second.release()));
}

isl::schedule poly::inSequence(const IslContext &isl,
                               const std::vector<isl::schedule> &parts) {
  return joinHalves(parts, 0, parts.size(), isl);
}

/// `first` is the first loop that the band of `node` stands for.
static isl::schedule subtree(const IslContext &isl, const Node &node,
                             Loops &loops, unsigned first,
                             const Condition &context,
                             const Parameters &parameters) {
  if (!node.isLoop()) {
    Condition domain = iterationsOf(loops) & node.statement.domain;
    isl::set instances =
        toSet(isl, makeSpace(isl, parameters.size(), loops.size()),
              domain & context & parameters.factsFor(domain));
    return isl::schedule::from_domain(named(instances, node.statement, isl));
  }
  loops.push_back(node.loop);
  std::vector<isl::schedule> parts;
  parts.reserve(node.children.size());
  for (const Node &child : node.children)
    parts.push_back(
        subtree(isl, child, loops, loops.size(), context, parameters));
  unsigned count = loops.size() - first;
  loops.pop_back();
  isl::schedule body = inSequence(isl, parts);
  isl::union_set domain = body.domain();
  if (isl_union_set_n_set(domain.get()) == 0)
    return body;
  isl::multi_union_pw_aff band = isl.manage(counters(domain, first, count));
  return isl.manage(
      isl_schedule_insert_partial_schedule(body.release(), band.release()));
}

isl::schedule poly::buildSchedule(const Node &root, const Loops &enclosing,
                                  const Prover &prover) {
  return buildSchedule(prover.getIsl(), root, enclosing, prover.withFacts({}),
                       prover.getParameters());
}

isl::schedule poly::buildSchedule(const IslContext &isl, const Node &root,
                                  const Loops &enclosing,
                                  const Condition &context,
                                  const Parameters &parameters) {
  Loops loops = enclosing;
  return subtree(isl, root, loops, 0, context, parameters);
}

Condition poly::findHull(const PerfectNest &perfect, const Prover &prover) {
  Condition hull =
      prover.withFacts(iterationsOf(perfect.loops) & perfect.entry);
  for (const Block &block : perfect.blocks)
    hull.add(prover.getParameters().factsFor(block.required));
  return hull;
}

isl::schedule poly::buildSchedule(const IslContext &isl,
                                  const PerfectNest &perfect,
                                  const Prover &prover) {
  isl::space space =
      makeSpace(isl, prover.getParameters().size(), perfect.loops.size());
  Condition hull = findHull(perfect, prover);
  isl::union_set domain = isl::union_set::empty(isl.get()), universe = domain;
  isl::union_set_list filters(isl.get(), 0);
  std::map<unsigned, unsigned> numPlaces;
  auto add = [&](const Statement &statement, const isl::set &iterations) {
    std::string name = nameOf(statement);
    if (unsigned earlier = numPlaces[statement.id]++)
      name += "_" + std::to_string(earlier);
    isl::set own =
        isl.manage(isl_set_set_tuple_name(iterations.copy(), name.c_str()));
    isl::set all = isl::set::universe(own.space());
    domain = isl.manage(isl_union_set_add_set(domain.release(), own.release()));
    universe =
        isl.manage(isl_union_set_add_set(universe.release(), all.copy()));
    filters = isl.manage(isl_union_set_list_add(
        filters.release(), isl_union_set_from_set(all.release())));
  };
  for (const BandStatement &start : perfect.starts) {
    Condition first = hull;
    for (unsigned level = start.level; level < perfect.loops.size(); ++level)
      first.add(isFirstIteration(perfect.loops[level], level));
    add(start, toSet(isl, space, first));
  }
  for (const Block &block : perfect.blocks) {
    isl::set iterations = toSet(isl, space, hull & block.required);
    for (const BandStatement &statement : block.statements)
      add(statement, iterations);
  }
  isl::schedule_node node = isl::schedule_node::from_domain(domain).child(0);
  if (numPlaces.empty())
    return node.schedule();
  return node.insert_sequence(filters)
      .insert_partial_schedule(
          isl.manage(counters(universe, 0, perfect.loops.size())))
      .schedule();
}

std::vector<isl::set> poly::readDomains(const IslContext &isl,
                                        const isl::schedule &tree,
                                        const PerfectNest &perfect) {
  std::vector<isl::set> domains;
  if (perfect.blocks.empty())
    return domains;
  isl::union_set all = tree.domain();
  isl::schedule_node sequence = tree.root().child(0).child(0);
  size_t position = perfect.starts.size();
  for (const Block &block : perfect.blocks) {
    isl::schedule_node filter = sequence.child(int(position));
    isl::set own = all.extract_set(
        filter.as<isl::schedule_node_filter>().filter().as_set().space());
    domains.push_back(isl.manage(isl_set_reset_tuple_id(own.release())));
    position += block.statements.size();
  }
  return domains;
}

isl::schedule poly::annotate(const IslContext &isl, const isl::schedule &tree,
                             const PerfectNest &perfect,
                             const Annotations &annotations) {
  isl::schedule_node node = tree.root().child(0);
  if (!node.isa<isl::schedule_node_band>())
    return tree;
  int position = 0;
  perfect.forEachStatement([&](const Statement &statement) {
    if (statement.id < annotations.marks.size())
      node = insertMarks(isl, node.child(0).child(position).child(0),
                         annotations.marks[statement.id])
                 .ancestor(3);
    ++position;
  });
  auto band = node.as<isl::schedule_node_band>().set_permutable(
      annotations.isPermutable);
  for (size_t k = 0; k < annotations.isCoincident.size(); ++k)
    band = band.member_set_coincident(int(k), annotations.isCoincident[k]);
  return band.schedule();
}

isl::schedule_node poly::insertMarks(const IslContext &isl,
                                     isl::schedule_node node,
                                     const std::vector<std::string> &marks) {
  if (!marks.empty() && node.isa<isl::schedule_node_leaf>())
    node = node.insert_partial_schedule(isl::multi_union_pw_aff::zero(
        isl::space::unit(isl.get()).add_unnamed_tuple(0)));
  for (auto name = marks.rbegin(); name != marks.rend(); ++name)
    node = node.insert_mark(
        isl.manage(isl_id_alloc(isl.get().get(), name->c_str(), nullptr)));
  return node;
}

std::string poly::toYaml(const isl::schedule &schedule) {
  isl_printer *printer = isl_printer_to_str(schedule.ctx().get());
  printer = isl_printer_set_yaml_style(printer, ISL_YAML_STYLE_BLOCK);
  printer = isl_printer_print_schedule(printer, schedule.get());
  std::unique_ptr<char, decltype(&free)> text(isl_printer_get_str(printer),
                                              &free);
  isl_printer_free(printer);
  if (!text)
    isl::exception::throw_last_error(schedule.ctx());
  return text.get();
}
