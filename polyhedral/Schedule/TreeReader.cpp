#include "polyhedral/Schedule/TreeReader.h"

#include "polyhedral/Analysis/ParametricBounds.h"
#include "polyhedral/Isl/Coalesce.h"
#include "polyhedral/Isl/FromIsl.h"
#include "polyhedral/Isl/IslSets.h"
#include "polyhedral/Schedule/ParseTree.h"

#include <isl/constraint.h>
#include <isl/stride_info.h>

#include <map>
#include <sstream>

using namespace polyperfect;
using namespace polyperfect::poly;
using Nodes = std::vector<Node>;

std::string poly::nameOfDomain(const isl::map &map) {
  std::ostringstream stream;
  stream << map.space().domain();
  std::string text = stream.str();
  size_t start = text.find("{ ") + 2;
  return text.substr(start, text.rfind(" }") - start);
}

std::vector<isl::map> poly::sortedMaps(const isl::union_map &maps) {
  std::multimap<std::string, isl::map> byName;
  maps.foreach_map(
      [&](const isl::map &map) { byName.emplace(nameOfDomain(map), map); });
  std::vector<isl::map> sorted;
  sorted.reserve(byName.size());
  for (const auto &entry : byName)
    sorted.push_back(entry.second);
  return sorted;
}

uint64_t poly::countConstraints(const isl::set &set) {
  uint64_t count = 0;
  set.foreach_basic_set([&](const isl::basic_set &piece) {
    count += isl_basic_set_n_constraint(piece.get());
  });
  return count;
}

static Refusal tooDeep() {
  return Refusal("the tree is more than " + std::to_string(kMaxDepth - 1) +
                 " loops deep");
}

static Refusal tooManyStatements() {
  return Refusal("the tree has more than " +
                 std::to_string(kMaxTreeStatements) + " statements");
}

/// The keys that lead to `node` in the YAML form, such as `child.sequence[2]`.
static std::string pathTo(isl::schedule_node node) {
  std::string path;
  for (; node.has_parent(); node = node.parent()) {
    std::string key = ".child";
    if (bool isSet = node.parent().isa<isl::schedule_node_set>();
        isSet || node.parent().isa<isl::schedule_node_sequence>())
      key = (isSet ? ".set[" : ".sequence[") +
            std::to_string(node.child_position()) + "]";
    path.insert(0, key);
  }
  return path.empty() ? "the root" : path.substr(1);
}

namespace {

/// In each function, `counters` is `{ Statement[i] -> [i0, ...] }`: the
/// instances that reach a node, with their iterations of `loops`.
class TreeReader {
public:
  TreeReader(const IslContext &isl, const isl::set &context, Loops outer,
             Prover &prover)
      : isl(isl), context(context), prover(prover), loops(std::move(outer)) {}

  TreeLoops run(const isl::schedule &tree, const isl::union_map &counters) {
    Nodes nodes = read(tree.root().child(0), counters);
    return {std::move(nodes), std::move(leaves)};
  }

private:
  using ReadInside = std::function<Nodes(const isl::union_map &)>;

  Nodes read(const isl::schedule_node &node, const isl::union_map &counters) {
    if (counters.is_empty())
      return {};
    switch (isl_schedule_node_get_type(node.get())) {
    case isl_schedule_node_band:
      return readBand(node.as<isl::schedule_node_band>(), 0, counters);
    case isl_schedule_node_mark:
      return readMark(node, counters);
    case isl_schedule_node_filter:
      return read(node.child(0), select(counters, filterOf(node)));
    case isl_schedule_node_sequence:
    case isl_schedule_node_set:
      return readSequence(node, counters);
    case isl_schedule_node_leaf:
      return readLeaf(counters);
    default: // A context does not change what runs.
      return read(node.child(0), counters);
    }
  }

  Nodes readMark(const isl::schedule_node &node,
                 const isl::union_map &counters) {
    marks.push_back(
        isl.manage(isl_schedule_node_mark_get_id(node.get())).name());
    Nodes inside = read(node.child(0), counters);
    marks.pop_back();
    return inside;
  }

  static isl::union_set filterOf(const isl::schedule_node &node) {
    return node.as<isl::schedule_node_filter>().filter();
  }

  /// Unlike `intersect_domain`, it visits only the statements of `filter`.
  isl::union_map select(const isl::union_map &counters,
                        const isl::union_set &filter) const {
    isl::union_map selected = isl::union_map::empty(isl.get());
    filter.foreach_set([&](const isl::set &instances) {
      isl::map all = counters.extract_map(
          instances.space().add_unnamed_tuple(loops.size()));
      selected = isl.manage(isl_union_map_add_map(
          selected.release(), all.intersect_domain(instances).release()));
    });
    return selected;
  }

  /// A box in the context is quick. Each further constraint or division costs a
  /// parametric problem some passes over its tableau.
  void chargeParametric(const isl::set &set) const {
    set.foreach_basic_set([&](const isl::basic_set &piece) {
      uint64_t rows = countConstraints(piece);
      uint64_t plain = 2ULL * set.tuple_dim() + countConstraints(context);
      uint64_t further = rows - std::min(rows, plain) +
                         isl_basic_set_dim(piece.get(), isl_dim_div);
      isl.charge(rows * isl_basic_set_dim(piece.get(), isl_dim_all) *
                 (1 + further) * 4);
    });
  }

  /// Throws unless `counters` is empty.
  static void reject(const isl::union_map &counters, const std::string &fault,
                     const isl::schedule_node &node) {
    for (const isl::map &map : sortedMaps(counters))
      if (!map.is_empty())
        throw BadTree("at " + pathTo(node) + ", instances of " +
                      nameOfDomain(map) + " " + fault);
  }

  Nodes readSequence(const isl::schedule_node &node,
                     const isl::union_map &counters) {
    Nodes body;
    isl::union_set taken = isl::union_set::empty(isl.get());
    for (int k = 0; k < int(node.n_children()); ++k) {
      isl::schedule_node child = node.child(k);
      reject(select(counters, filterOf(child).intersect(taken)),
             "pass an earlier filter too", child);
      taken = isl.manage(
          isl_union_set_union(taken.release(), filterOf(child).release()));
      for (Node &inner : read(child, counters))
        body.push_back(std::move(inner));
    }
    reject(counters.subtract_domain(taken), "pass none of the filters", node);
    return body;
  }

  Nodes readBand(const isl::schedule_node_band &band, int member,
                 const isl::union_map &counters) {
    if (member == int(band.n_member()))
      return read(band.child(0), counters);
    isl::union_map values = isl.manage(isl_union_map_from_union_pw_aff(
        band.partial_schedule().at(member).release()));
    reject(counters.subtract_domain(values.domain()),
           "have no value in the band", band);
    return scan(counters, values, [&](const isl::union_map &inner) {
      return readBand(band, member + 1, inner);
    });
  }

  Nodes readLeaf(const isl::union_map &counters) {
    Nodes body;
    for (const isl::map &statement : sortedMaps(counters))
      for (Node &node : readInstances(statement, 0))
        body.push_back(std::move(node));
    return body;
  }

  /// Orders the instances that share an iteration by their own coordinates,
  /// from `dimension` on.
  Nodes readInstances(const isl::map &counters, int dimension) {
    chargeParametric(counters.domain());
    if (counters.is_injective())
      return makeStatements(counters);
    isl::aff coordinate =
        counters.space().domain().identity_multi_aff_on_domain().at(dimension);
    return scan(counters, coordinate.as_map(),
                [&](const isl::union_map &inner) {
                  return readInstances(inner.as_map(), dimension + 1);
                });
  }

  /// A loop over `values`, which is `{ Statement[i] -> [value] }`.
  Nodes scan(const isl::union_map &counters, const isl::union_map &values,
             const ReadInside &readInside) {
    isl::union_map inner = isl.manage(
        isl_union_map_flat_range_product(counters.copy(), values.copy()));
    isl::set iterations = coalesced(aligned(inner.range().as_set()));
    chargeParametric(iterations);
    if (isl.manage(isl_map_move_dims(isl_map_from_range(iterations.copy()),
                                     isl_dim_in, 0, isl_dim_out, 0,
                                     loops.size()))
            .is_single_valued())
      return readInside(counters);
    if (loops.size() == kMaxDepth)
      throw tooDeep();

    if (std::optional<isl::map> dense = removeStride(iterations)) {
      inner = inner.apply_range(*dense);
      iterations = iterations.apply(*dense);
    }
    loops.push_back(loopAround(iterations, counters));
    loops.back().sources = {unsigned(leaves.size())};
    Nodes body = readInside(inner);
    Node loop(std::move(loops.back()), std::move(body));
    loops.pop_back();
    return {std::move(loop)};
  }

  /// `{ [i0, ..., value] -> [i0, ..., (value - offset) / stride] }`
  std::optional<isl::map> removeStride(const isl::set &iterations) const {
    int level = int(loops.size());
    std::unique_ptr<isl_stride_info, decltype(&isl_stride_info_free)> info(
        isl_set_get_stride_info(iterations.get(), level),
        &isl_stride_info_free);
    isl::val stride = isl.manage(isl_stride_info_get_stride(info.get()));
    if (stride.is_one())
      return std::nullopt;
    isl::aff offset = isl.manage(isl_stride_info_get_offset(info.get()));
    isl::multi_aff same = iterations.space().identity_multi_aff_on_domain();
    return same
        .set_at(level, same.at(level).sub(offset).scale_down(stride).floor())
        .as_map();
  }

  /// A loop that has all of `iterations`, `{ [i0, ..., counter] }`.
  Loop loopAround(const isl::set &iterations, const isl::union_map &counters) {
    isl::set pieces = isl.manage(isl_set_remove_divs(iterations.copy()));
    auto boundsOf = [&](const isl::basic_set &convex) {
      return boundsIn(toCondition(isl, convex), loops.size());
    };
    Loop loop = boundsOf(isl.manage(isl_set_simple_hull(pieces.copy())));
    Condition known = iterationsOf(loops);
    for (auto side : {&Loop::lower, &Loop::upper}) {
      bool isLower = side == &Loop::lower;
      dropSlackBounds(loop.*side, /*forMaximum=*/isLower, known, prover);
      if (!(loop.*side).empty())
        continue;
      // The pieces share no bound, as in `i < n or i < m`.
      std::vector<BoundRequirement> needs;
      pieces.foreach_basic_set([&](const isl::basic_set &piece) {
        if (piece.is_empty())
          return;
        needs.push_back({boundsOf(piece).*side, &loops});
        if (needs.back().values.empty())
          throw Refusal("a loop around " +
                        nameOfDomain(sortedMaps(counters).front()) +
                        " has no " + (isLower ? "lower" : "upper") + " bound");
      });
      Expr shape = needs.front().values.front();
      loop.*side = {isLower
                        ? parametricLowerBound(shape, needs, known, prover)
                        : parametricUpperBound(shape, needs, known, prover)};
    }
    return loop;
  }

  /// One statement for each part on which the inverse of `counters` is affine.
  Nodes makeStatements(isl::map counters) {
    // Derived parameters are only in its space, and must not reach the output.
    counters = isl.manage(
        isl_map_align_params(isl_map_drop_unused_params(counters.release()),
                             context.space().release()));
    isl::set known = toSet(isl, makeSpace(loops.size()),
                           prover.withFacts(iterationsOf(loops)));
    Nodes statements;
    coalesced(counters.reverse().as_pw_multi_aff())
        .foreach_piece(
            [&](const isl::set &iterations, const isl::multi_aff &instance) {
              if (leaves.size() == kMaxTreeStatements)
                throw tooManyStatements();
              TreeLeaf leaf{counters.intersect_range(iterations), {}, marks};
              for (int k = 0; k < int(instance.size()); ++k)
                leaf.arguments.push_back(toExpr(isl, instance.at(k)));
              statements.emplace_back(
                  Statement{unsigned(leaves.size()), loopCounters(loops.size()),
                            toCondition(isl, aligned(iterations.gist(known)))});
              leaves.push_back(std::move(leaf));
            });
    return statements;
  }

  /// `{ [i0, ...] }`, over the tree's parameters and the derived ones.
  isl::space makeSpace(unsigned numLoops) const {
    isl::space space = context.space();
    // No name that isl can read starts with a digit.
    for (unsigned k = prover.getParameters().getNumInputs();
         k < prover.getParameters().size(); ++k)
      space = space.add_param(isl.manage(
          isl_id_alloc(isl.get().get(), std::to_string(k).c_str(), nullptr)));
    return space.add_unnamed_tuple(numLoops);
  }

  /// With the parameters in the order of their numbers.
  isl::set aligned(isl::set set) const {
    isl::space parameters = makeSpace(0);
    return isl.manage(
        isl_set_align_params(set.release(), parameters.release()));
  }

  const IslContext &isl;
  const isl::set &context;
  Prover &prover;
  Loops loops;
  std::vector<TreeLeaf> leaves;
  /// On the way from the root to the current node.
  std::vector<std::string> marks;
};

} // namespace

/// isl reads `{ : n > 0 }` and `{ [(n)] }` where it needs statements.
static void checkStatements(const isl::schedule_node &node) {
  auto check = [&](const isl::set &instances) {
    if (isl_set_is_params(instances.get()) == isl_bool_true)
      throw BadTree("at " + pathTo(node) + ", a part names no statement");
  };
  if (node.isa<isl::schedule_node_domain>())
    node.as<isl::schedule_node_domain>().domain().foreach_set(check);
  if (node.isa<isl::schedule_node_filter>())
    node.as<isl::schedule_node_filter>().filter().foreach_set(check);
  if (!node.isa<isl::schedule_node_band>())
    return;
  auto members = node.as<isl::schedule_node_band>().partial_schedule();
  for (int k = 0; k < int(members.size()); ++k)
    members.at(k).domain().foreach_set(check);
}

/// Nodes that add instances or tests of their own have no place in one band
/// over one sequence.
static void checkNodes(const isl::schedule_node &node) {
  const char *kind = node.isa<isl::schedule_node_extension>()   ? "extension"
                     : node.isa<isl::schedule_node_expansion>() ? "expansion"
                     : node.isa<isl::schedule_node_guard>()     ? "guard"
                                                                : nullptr;
  if (kind)
    throw Refusal(std::string("the ") + kind + " node at " + pathTo(node) +
                  " is not supported");
  if (node.has_parent() && node.isa<isl::schedule_node_domain>())
    throw BadTree("at " + pathTo(node) + ", a domain node is not the root");
  checkStatements(node);
  bool isList = node.isa<isl::schedule_node_sequence>() ||
                node.isa<isl::schedule_node_set>();
  for (int k = 0; k < int(node.n_children()); ++k) {
    // isl counts one child in an empty list, but has none to give.
    isl_schedule_node *child = isl_schedule_node_get_child(node.get(), k);
    bool isFilter =
        isl_schedule_node_get_type(child) == isl_schedule_node_filter;
    isl_schedule_node_free(child);
    if (isList && !isFilter)
      throw BadTree("at " + pathTo(node) + ", expected a list of filters");
    checkNodes(node.child(k));
  }
}

void poly::checkTree(const isl::schedule &tree) {
  checkNodes(tree.root());
  if (tree.domain().set_list().size() > kMaxTreeStatements)
    throw tooManyStatements();
  tree.domain().foreach_set([](const isl::set &statement) {
    if (statement.tuple_dim() >= kMaxDepth)
      throw tooDeep();
  });
}

TreeLoops poly::readLoops(const IslContext &isl, const isl::schedule &tree,
                          const isl::set &context, const Loops &outer,
                          const isl::union_map &counters, Prover &prover) {
  return TreeReader(isl, context, outer, prover).run(tree, counters);
}
