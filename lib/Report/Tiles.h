#ifndef POLYPERFECT_LIB_REPORT_TILES_H
#define POLYPERFECT_LIB_REPORT_TILES_H

#include "polyhedral/Model/Scop.h"

namespace polyperfect::report {

/// For each of `loops`, how far one of its steps moves both ends of an inner
/// loop, if that is more than 1; else 0. So it also finds the input's own
/// tiles. It only steers a picture, which checks that they are tiles.
std::vector<int64_t> findTileSizes(const poly::Loops &loops);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_TILES_H
