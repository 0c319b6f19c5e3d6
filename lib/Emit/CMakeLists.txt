target_sources(PolyPerfect PRIVATE
  BodyWriter.cpp
  Emit.cpp
  Invariants.cpp
  Registers.cpp
  StatementWriter.cpp
)
