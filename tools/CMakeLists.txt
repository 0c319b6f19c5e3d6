add_subdirectory(polyperfect-opt)
