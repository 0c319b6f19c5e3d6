#include "Report/GuardExport.h"

using namespace polyperfect;
using namespace polyperfect::report;

GuardExport report::collectGuards(llvm::ArrayRef<Function> functions,
                                  const std::string &baseline) {
  GuardExport all{baseline, {}};
  for (const Function &function : functions)
    for (const Nest &nest : function.nests)
      for (const PerfectNest &perfect : nest.perfectNests) {
        if (!perfect.guards.empty())
          all.nests.emplace_back();
        for (const Guard &guard : perfect.guards) {
          all.guards.emplace_back(function.name, guard);
          all.nests.back().push_back(guard.id);
        }
      }
  return all;
}
