// The one cost model. A perfect nest runs as a pipeline, and takes
//
//   trips * interval + launches * launch-cycles
//
// cycles. The interval is the largest of three bounds: the room that all
// operations of the body take, the longest cycle through a register, and the
// tightest dependence through memory. On a CGRA, the code between the loops of
// an imperfect nest is part of the launches. For HLS, each launch also fills
// and drains the pipeline, and on a processor each trip pays for its misses.
#ifndef POLYPERFECT_POLYHEDRAL_COST_COSTMODEL_H
#define POLYPERFECT_POLYHEDRAL_COST_COSTMODEL_H

#include "polyhedral/Cost/Cost.h"
#include "polyhedral/Cost/MemoryRecurrences.h"
#include "polyhedral/Model/Schedule.h"
#include "polyhedral/Request.h"

#include <limits>

namespace polyperfect::poly {

inline constexpr double kUnaffordable = std::numeric_limits<double>::infinity();

/// How a pipeline can run whatever the sizes are.
struct SafePace {
  /// As in `Pipeline`.
  unsigned numOuter = 0;
  unsigned ii = 1;
  /// Whether more loops would be flattened if no row could be short.
  bool needsLongerRows = false;
};

/// Prices nests of one scop. Its calls may throw `Overflow`.
class CostModel {
public:
  /// Prices nests of the scop of `dependences`, which is `input` or another
  /// order of it. Once their budget is spent, every two accesses of one buffer
  /// are taken to follow each other closely.
  CostModel(const Scop &input, const Request &request,
            Dependences &dependences);

  /// The scop as it is written.
  Cost ofInput();

  /// The scop as one loop, whose body holds all statements and steps the
  /// counters.
  Cost ofFlattened();

  /// In the form that the options ask for. The result may be too low if it is
  /// at least `cutoff`. `isExpanded` tells, for each storage, whether it became
  /// an array.
  Cost of(const PerfectNest &perfect, const std::vector<bool> &isExpanded,
          double cutoff = kUnaffordable);

  /// `trees` as they stand. The first `numOutside` loops hold other code too.
  Cost ofTrees(const std::vector<Node> &trees,
               const std::vector<bool> &isExpanded, unsigned numOutside = 0);

  /// Those of a plan, which may share loops.
  Cost ofNests(const std::vector<PerfectNest> &nests,
               const std::vector<bool> &isExpanded);

  /// Flattens as many loops of `pipeline` as leave it, for all sizes, the II
  /// that it has at the nominal size. Not for a CGRA.
  SafePace findSafePace(Pipeline pipeline);

  double countElements(const Expansion &expansion);

  /// Allocating the array, and bringing each of its elements in once.
  double cyclesOf(const Expansion &expansion);

private:
  double count(const Loops &loops, const Condition &where = {});
  /// Of all parameters, at the nominal size.
  const std::vector<int64_t> &getValues();
  double countEntries(const Pipeline &pipeline, unsigned level);
  unsigned countCopies(const Pipeline &pipeline) const;
  Cost countTrips(const Pipeline &pipeline);
  Cost priceOnCgra(const Pipeline &pipeline, bool usesSelects, bool pads,
                   double cutoff);
  Cost priceOnOthers(const Pipeline &pipeline, const BodyTiming &timing,
                     double missCycles);
  /// `pipelines` are in the order of the text. With `isOutput`, they will get
  /// the form that the options ask for.
  Cost price(std::vector<Pipeline> pipelines,
             const std::vector<bool> &isExpanded, bool isOutput,
             double cutoff = kUnaffordable, unsigned numOutside = 0);

  const Request &request;
  const Scop &scop;
  Dependences &dependences;
  const Machine &machine;
  std::vector<int64_t> inputs, values;
};

/// For each storage of `scop`, whether one of `arrays` holds it.
std::vector<bool> markExpanded(const Scop &scop,
                               const std::vector<Expansion> &arrays);

// The estimates that users see. Each has a budget of its own, so asking for one
// changes no plan. There is none if a count does not fit in 64 bits.

std::optional<Cost> estimateInput(const Scop &scop, const Request &request);
std::optional<Cost> estimateFlattened(const Scop &scop, const Request &request);
/// `nests` may run `scop` in any order.
std::optional<Cost> estimateNests(const Scop &scop,
                                  const std::vector<PerfectNest> &nests,
                                  const std::vector<Expansion> &arrays,
                                  Parameters parameters,
                                  const Request &request);

} // namespace polyperfect::poly

#endif // POLYPERFECT_POLYHEDRAL_COST_COSTMODEL_H
