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

std::string poly::describe(const Cost &cost) {
  std::string trips = formatCount(cost.trips);
  std::string launches = formatCount(cost.launches);
  return formatCount(cost.cycles) + " cycles (" + trips +
         (trips == "1" ? " trip" : " trips") + ", interval " +
         std::to_string(cost.ii) + ", " + launches +
         (launches == "1" ? " launch)" : " launches)");
}
