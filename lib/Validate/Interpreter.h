// The header has moved.
#include "Validate/Interpret/Interpreter.h"
