// One nest as a scop: its description, and the check of a schedule for it.
#ifndef POLYPERFECT_LIB_EXCHANGE_NESTSCOP_H
#define POLYPERFECT_LIB_EXCHANGE_NESTSCOP_H

#include "Model/NestModel.h"
#include "polyhedral/Exchange.h"
#include "polyperfect/Scop.h"

namespace polyperfect {

struct LegalityVerdict;

/// The scop of the nest at `root`, or why it has none. Changes no IR.
std::variant<ScopDescription, Obstacle>
describeScop(mlir::Operation *root, const NestRequest &request);

/// A schedule that a user gave for one nest.
struct GivenSchedule {
  /// For messages, such as "the schedule of gemm#0 in 'gemm.json'".
  std::string title;
  poly::ScopText text;
  /// For each statement, the names of its operations when it was exported.
  std::optional<std::vector<std::vector<std::string>>> operations;
  /// The parameters and arrays when it was exported: `p0`, and then `%arg3`.
  std::vector<std::pair<std::string, std::string>> variables = {};
};

/// What `variable` stands for, with the SSA name that `names` gives.
std::string printValue(const ScopDescription::Variable &variable,
                       mlir::AsmState &names);

/// Gives the parameters and arrays of `given` the numbers that their values
/// have in the nest at `root`, since another release may have counted others.
/// Changes nothing unless the nest has all those values.
void renumber(GivenSchedule &given, mlir::Operation *root,
              const NestRequest &request, mlir::AsmState &names);

enum class ScheduleAnswer : uint8_t { Original, Legal, Rejected };

/// Emits an error if `given` is not meant for the nest at `root`, is malformed,
/// or is illegal. Changes no IR. A schedule that names the sizes as messages do
/// is rewritten in `p0`, `p1`... With `details`, it also looks for the legal
/// sizes and all causes, and remarks on a legal schedule.
ScheduleAnswer checkSchedule(mlir::Operation *root, const NestRequest &request,
                             GivenSchedule &given,
                             LegalityVerdict *details = nullptr);

} // namespace polyperfect

#endif // POLYPERFECT_LIB_EXCHANGE_NESTSCOP_H
