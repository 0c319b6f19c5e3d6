# With CMAKE_UNITY_BUILD, compiles each folder of the given targets as one file.
# Most of a file's time goes to the templates of MLIR and isl, which its
# neighbours use too. Local names must then differ within a folder.
function(polyperfect_unity_by_folder)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP
      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    get_target_property(home ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    list(LENGTH sources count)
    if(count EQUAL 1)
      set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
    endif()
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${home})
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME name)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target}
        PROPERTIES UNITY_GROUP ${name})
    endforeach()
  endforeach()
endfunction()
