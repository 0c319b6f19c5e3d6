#ifndef POLYPERFECT_LIB_REPORT_SVG_H
#define POLYPERFECT_LIB_REPORT_SVG_H

#include "Report/Report.h"

namespace polyperfect::report {

/// An SVG document that stands on its own, with axes, legend and captions.
std::string toSvg(const Picture &picture);

} // namespace polyperfect::report

#endif // POLYPERFECT_LIB_REPORT_SVG_H
