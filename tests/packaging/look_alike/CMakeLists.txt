# A project that knows nothing of sotto, and looks for glog in each of the usual ways, and for spdlog.
cmake_minimum_required(VERSION 3.16)
project(look_alike CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(code OBJECT ../consumer/glog_app.cpp)

# As a Find module does.
find_path(GLOG_INCLUDE_DIR glog/logging.h)
find_library(GLOG_LIBRARY glog)
target_include_directories(code PRIVATE "${GLOG_INCLUDE_DIR}")
add_executable(by_module)
target_link_libraries(by_module code "${GLOG_LIBRARY}")

find_package(PkgConfig REQUIRED)
pkg_check_modules(libglog REQUIRED IMPORTED_TARGET libglog)
add_executable(by_pkg_config)
target_link_libraries(by_pkg_config code PkgConfig::libglog)

# Not required: Debian's package is found but does not load where LLVM's libunwind has replaced GNU's.
find_package(glog 0.6)
add_executable(by_bare_name)
target_link_libraries(by_bare_name code glog)

find_package(spdlog ${SPDLOG_WANTED} REQUIRED)
get_target_property(defines spdlog::spdlog INTERFACE_COMPILE_DEFINITIONS)
if(NOT "SPDLOG_FMT_EXTERNAL" IN_LIST defines OR NOT TARGET fmt::fmt)
  message(FATAL_ERROR "This project needs an spdlog that uses the system's fmt")
endif()
pkg_check_modules(spdlog_pc REQUIRED "spdlog>=${SPDLOG_WANTED}")
add_library(spdlog_code OBJECT ../consumer/spdlog_app.cpp)
target_link_libraries(spdlog_code spdlog::spdlog)
add_executable(spdlog_by_package)
target_link_libraries(spdlog_by_package spdlog_code)

find_library(SPDLOG_LIBRARY spdlog)
add_executable(spdlog_by_module $<TARGET_OBJECTS:spdlog_code>)
target_link_libraries(spdlog_by_module "${SPDLOG_LIBRARY}")
