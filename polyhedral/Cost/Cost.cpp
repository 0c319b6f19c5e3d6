#include "polyhedral/Cost/Cost.h"

#include <locale>
#include <sstream>

using namespace polyperfect;
using namespace polyperfect::poly;

std::string poly::formatCount(double count) {
  bool isHuge = count >= 1e15;
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(isHuge ? 1 : 0);
  stream << (isHuge ? std::scientific : std::fixed) << count;
  return stream.str();
}

std::string poly::describe(const Bottleneck &bottleneck) {
  switch (bottleneck.kind) {
  case Bottleneck::Kind::Ports:
    return "the ports of " + bottleneck.name;
  case Bottleneck::Kind::Recurrence:
    return "a recurrence through " +
           (bottleneck.storage ? bottleneck.name : "a carried value");
  case Bottleneck::Kind::Misses:
    return "cache misses";
  case Bottleneck::Kind::Size:
    break;
  }
  return "the size of the body";
}

std::string poly::describe(const Cost &cost) {
  std::string trips = formatCount(cost.trips);
  std::string launches = formatCount(cost.launches);
  return formatCount(cost.cycles) + " cycles (" + trips +
         (trips == "1" ? " trip" : " trips") + ", interval " +
         std::to_string(cost.ii) + ", " + launches +
         (launches == "1" ? " launch)" : " launches)") + ", bound by " +
         describe(cost.bottleneck) +
         (cost.scratchBytes > 0
              ? ", with " + formatCount(cost.scratchBytes) + " bytes of scratch"
              : "");
}
