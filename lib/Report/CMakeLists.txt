target_sources(PolyPerfect PRIVATE
  Counts.cpp
  Describe.cpp
  Html.cpp
  InputTree.cpp
  Json.cpp
  Projection.cpp
  Recorder.cpp
  ReportFile.cpp
  Sizes.cpp
  Svg.cpp
)
