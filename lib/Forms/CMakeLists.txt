target_sources(PolyPerfect PRIVATE
  BandAccesses.cpp
  BandDomains.cpp
  Branches.cpp
  Carry.cpp
  Forms.cpp
  GuardedSteps.cpp
  Recurrences.cpp
  Scratch.cpp
  Select.cpp
)
