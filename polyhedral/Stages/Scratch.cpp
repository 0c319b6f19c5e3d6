#include "polyhedral/Stages/Scratch.h"

#include "polyhedral/Cost/ScratchSize.h"
#include "polyhedral/Stages/Expand.h"

using namespace polyperfect;
using namespace polyperfect::poly;

Scratch poly::planScratch(unsigned storage, const Loops &loops,
                          const Scop &scop, bool staysWithinData,
                          uint64_t &bytesLeft, Prover &prover) {
  unsigned numEnclosing = scop.enclosing.size();
  Scratch scratch{{storage, {}}, numEnclosing};
  try {
    scratch.dimensions =
        expandScalar(storage, loops, numEnclosing, prover).dimensions;
  } catch (const Refusal &) {
    // The loops have no bounding box, so all their iterations share one cell.
    return scratch;
  }
  for (; !scratch.dimensions.empty(); ++scratch.firstLoop) {
    double bytes = countScratchBytes(scratch, scop);
    if (staysWithinData &&
        outgrowsData(scratch, scop, prover.getParameters())) {
      scratch.wouldOutgrowData = true;
    } else if (bytes <= double(bytesLeft)) {
      bytesLeft -= bytes < double(bytesLeft) ? uint64_t(bytes) : bytesLeft;
      break;
    } else {
      scratch.bytesRefused = scratch.bytesRefused.value_or(bytes);
    }
    scratch.dimensions.erase(scratch.dimensions.begin());
  }
  return scratch;
}
