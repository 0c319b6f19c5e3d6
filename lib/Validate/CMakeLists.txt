target_sources(PolyPerfect PRIVATE
  Interpreter.cpp
  Memory.cpp
  Modules.cpp
  Refutation.cpp
  Scalar.cpp
  Validator.cpp
)
