target_sources(PolyPerfect PRIVATE
  Hazards.cpp
  LegalityPass.cpp
  SimpleSinking.cpp
  Sizes.cpp
  Traps.cpp
)
