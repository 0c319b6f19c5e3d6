#include "polyperfect/Passes.h"

void polyperfect::registerPasses() {}
