cmake_minimum_required(VERSION 3.22)
# MLIR's CMake package needs C as well.
project(Downstream LANGUAGES C CXX)

set(POLYPERFECT_GIT_URL "" CACHE STRING
  "Build PolyPerfect from this repository instead of finding it installed")

if(POLYPERFECT_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(PolyPerfect GIT_REPOSITORY ${POLYPERFECT_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(PolyPerfect)
else()
  find_package(PolyPerfect 1.0 REQUIRED)
endif()

add_executable(downstream Main.cpp)
target_link_libraries(downstream PRIVATE PolyPerfect::PolyPerfect)
