# Answers find_package(glog) with sotto, when glog_DIR names this folder.

include(CMakeFindDependencyMacro)
find_dependency(sotto CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/../sotto" NO_DEFAULT_PATH)

if(NOT TARGET glog::glog)
  add_library(glog::glog INTERFACE IMPORTED)
  target_link_libraries(glog::glog INTERFACE sotto::glog)
endif()
