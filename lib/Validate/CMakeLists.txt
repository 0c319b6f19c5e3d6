target_sources(PolyPerfect PRIVATE
  Budget.cpp
  Dataflow.cpp
  IndexReader.cpp
  InstanceGuess.cpp
  Interpreter.cpp
  Memory.cpp
  Modules.cpp
  Pairing.cpp
  Program.cpp
  Proof.cpp
  RedundantStores.cpp
  Refutation.cpp
  Safety.cpp
  Scalar.cpp
  Validator.cpp
  ValueEquality.cpp
)
