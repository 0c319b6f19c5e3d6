// The header has moved.
#include "Validate/Interpret/Refutation.h"
