# Builds and installs the library, alone or through add_subdirectory and FetchContent:
#
#   sotto::sotto        the back end is compiled once
#   sotto::header_only  it is compiled into each source file that logs
#   sotto::glog         sotto::sotto, and <glog/logging.h>
#   sotto::spdlog       sotto::sotto, and <spdlog/spdlog.h>
#   sotto::tvm          sotto::sotto, and <tvm/runtime/logging.h>
#
# The tests and the examples need Meson. `./dev matrix same-defines install` compares the two builds.

cmake_minimum_required(VERSION 3.16...3.25)

file(STRINGS include/sotto/version.hpp version REGEX "^#define SOTTO_VERSION ")
string(REGEX MATCH "[0-9]+" version "${version}")
math(EXPR major "${version} / 10000")
math(EXPR minor "${version} / 100 % 100")
math(EXPR patch "${version} % 100")
project(sotto VERSION ${major}.${minor}.${patch} LANGUAGES CXX)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/sotto/version.hpp)

# A cache entry would hide the parent's plain variable of the same name.
macro(_sotto_option name default description)
  if(NOT DEFINED ${name})
    set(${name} "${default}" CACHE STRING "${description}")
  endif()
endmacro()
_sotto_option(SOTTO_FLOOR "" "Compile out the statements louder than this level or spec")
_sotto_option(SOTTO_USE_STACKTRACE AUTO "Backtraces, through Boost.Stacktrace: AUTO, ON or OFF")
_sotto_option(SOTTO_USE_LIBBACKTRACE AUTO "Files and lines in backtraces: AUTO, ON or OFF")
_sotto_option(SOTTO_USE_GFLAGS AUTO "Command-line flags for sotto::glog: AUTO, ON or OFF")
string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(SOTTO_INSTALL "Install the headers, the libraries and the packages" ${is_top_level})
option(SOTTO_TOOL "Build the sotto command" OFF)

# Sets an option to 1 or 0, given whether what it needs was found.
function(_sotto_resolve option found advice)
  string(TOUPPER "${${option}}" wanted)
  if(wanted AND found)
    set(${option} 1 PARENT_SCOPE)
  elseif(wanted AND NOT wanted STREQUAL "AUTO")
    message(FATAL_ERROR "${option} needs ${advice}")
  else()
    set(${option} 0 PARENT_SCOPE)
  endif()
endfunction()

if(NOT TARGET fmt::fmt)
  find_package(fmt 9.1 CONFIG QUIET)
endif()
if(NOT TARGET fmt::fmt)
  message(FATAL_ERROR "sotto needs fmt 9.1 or later: install libfmt-dev (Debian, Ubuntu), "
    "fmt-devel or fmt, or add your own fmt to the build before sotto")
endif()
find_package(Threads REQUIRED)

if(SOTTO_USE_STACKTRACE)
  find_path(SOTTO_BOOST_INCLUDE_DIR boost/stacktrace/safe_dump_to.hpp
    HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ${BOOST_ROOT} ENV BOOST_ROOT PATH_SUFFIXES include)
endif()
_sotto_resolve(SOTTO_USE_STACKTRACE "${SOTTO_BOOST_INCLUDE_DIR}"
  "the headers of Boost: install libboost-dev (Debian, Ubuntu) or boost-devel")

string(TOUPPER "${SOTTO_USE_LIBBACKTRACE}" wanted)
if(wanted STREQUAL "AUTO" AND NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(SOTTO_USE_LIBBACKTRACE 0)
elseif(NOT SOTTO_USE_STACKTRACE)
  _sotto_resolve(SOTTO_USE_LIBBACKTRACE 0 "SOTTO_USE_STACKTRACE, and so Boost")
elseif(wanted)
  # By linking, since the library may be in a folder that only the compiler knows.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES backtrace)
  check_cxx_source_compiles("int main() { return 0; }" SOTTO_HAS_LIBBACKTRACE)
  unset(CMAKE_REQUIRED_LIBRARIES)
endif()
_sotto_resolve(SOTTO_USE_LIBBACKTRACE "${SOTTO_HAS_LIBBACKTRACE}"
  "libbacktrace: install g++ (Debian, Ubuntu) or libbacktrace")

if(TARGET gflags::gflags)
  set(GFLAGS_TARGET gflags::gflags)
elseif(SOTTO_USE_GFLAGS)
  find_package(gflags CONFIG QUIET)
endif()
_sotto_resolve(SOTTO_USE_GFLAGS "${GFLAGS_TARGET}"
  "gflags: install libgflags-dev (Debian, Ubuntu) or gflags-devel")

# SYSTEM, because a parent project's warning flags are meant for its own code.
add_library(sotto_headers INTERFACE)
target_include_directories(sotto_headers SYSTEM INTERFACE "${PROJECT_SOURCE_DIR}/include")
target_compile_features(sotto_headers INTERFACE cxx_std_20)
target_compile_definitions(sotto_headers INTERFACE
  SOTTO_USE_STACKTRACE=${SOTTO_USE_STACKTRACE} SOTTO_USE_LIBBACKTRACE=${SOTTO_USE_LIBBACKTRACE})
target_link_libraries(sotto_headers INTERFACE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
if(SOTTO_USE_STACKTRACE)
  target_include_directories(sotto_headers SYSTEM INTERFACE "${SOTTO_BOOST_INCLUDE_DIR}")
endif()
if(SOTTO_USE_LIBBACKTRACE)
  target_link_libraries(sotto_headers INTERFACE backtrace)
endif()
# Without this, a module would export libbacktrace and the archives' copies of the standard
# library's templates. glog's archive is left out, since modules share its flags.
set(link_flags "")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(link_flags -Wl,--exclude-libs,libsotto.a:libsotto-spdlog.a:libsotto-tvm.a:libbacktrace.a)
endif()
target_link_libraries(sotto_headers INTERFACE ${link_flags})

include(tools/package/probe.cmake)
set(library_defines "")
_sotto_probe_compiler(library_defines)
_sotto_probe_fmt(library_defines)

# With no build type CMake does not optimise, which is seldom what its user meant.
get_directory_property(inherited_options COMPILE_OPTIONS)
if(NOT " ${CMAKE_CXX_FLAGS};${inherited_options}" MATCHES "[ ;]-O")
  add_compile_options("$<$<CONFIG:>:-O2>")
endif()

# Adds the library `file`, which is compiled only to be linked or installed.
function(_sotto_add_library target kind file source)
  add_library(${target} ${kind} EXCLUDE_FROM_ALL tools/package/${source})
  target_link_libraries(${target} PUBLIC sotto_headers)
  target_compile_definitions(${target} PUBLIC ${library_defines} PRIVATE SOTTO_SEPARATE_RUNTIME)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} DEBUG_POSTFIX "" UNITY_BUILD OFF
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# A unique symbol would keep a plugin that links the archive loaded.
set(no_unique_symbols $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
include(GNUInstallDirs)

# The command links this one, whichever kind was asked for.
_sotto_add_library(sotto_static STATIC sotto runtime.cpp)
target_compile_definitions(sotto_static PRIVATE SOTTO_DETAIL_STATIC_LIBRARY)
target_compile_options(sotto_static PRIVATE ${no_unique_symbols})
set(back_end sotto_static)

# A DLL cannot run the back end's threads.
if(BUILD_SHARED_LIBS AND NOT WIN32)
  set(back_end sotto_shared)
  _sotto_add_library(sotto_shared SHARED sotto runtime.cpp)
  set(exports "${PROJECT_SOURCE_DIR}/tools/package/exports.map")
  set_target_properties(sotto_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${major}.${minor} LINK_DEPENDS "${exports}")
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_link_options(sotto_shared PRIVATE "LINKER:--version-script=${exports}")
  endif()
  # A parent's installed programs do not run without it.
  if(NOT SOTTO_INSTALL)
    install(TARGETS sotto_shared LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} NAMELINK_SKIP OPTIONAL)
  endif()
endif()

# A dialect's library is always static.
foreach(name glog spdlog tvm)
  _sotto_add_library(sotto_${name} STATIC sotto-${name} ${name}.cpp)
  target_link_libraries(sotto_${name} INTERFACE ${back_end})
endforeach()
set(compat "${PROJECT_SOURCE_DIR}/include/sotto/compat")

target_include_directories(sotto_glog SYSTEM INTERFACE "${compat}")
target_compile_definitions(sotto_glog INTERFACE SOTTO_PACKAGE_GLOG)
if(SOTTO_USE_GFLAGS)
  target_compile_definitions(sotto_glog INTERFACE SOTTO_USE_GFLAGS=1)
  target_link_libraries(sotto_glog INTERFACE ${GFLAGS_TARGET})
endif()

target_include_directories(sotto_spdlog SYSTEM INTERFACE "${compat}/for_spdlog")
target_compile_options(sotto_spdlog PRIVATE ${no_unique_symbols})

# Not SYSTEM, since those folders are searched after TVM's own.
target_include_directories(sotto_tvm INTERFACE "${compat}/for_tvm")
target_compile_definitions(sotto_tvm INTERFACE SOTTO_PACKAGE_TVM)
target_compile_options(sotto_tvm PRIVATE ${no_unique_symbols})

# The public targets are imported ones and not aliases, so that a parent's install(EXPORT) writes
# their names, which the installed package defines too, and needs no export set of sotto's.
function(_sotto_publish name target)
  add_library(sotto::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(sotto::${name} INTERFACE ${target})
  if(NOT "${SOTTO_FLOOR}" STREQUAL "")
    string(REPLACE "\\" "/" floor "${SOTTO_FLOOR}")
    target_compile_definitions(sotto::${name} INTERFACE "SOTTO_FLOOR=\"${floor}\"")
  endif()
endfunction()
_sotto_publish(header_only sotto_headers)
_sotto_publish(sotto ${back_end})
foreach(name glog spdlog tvm)
  _sotto_publish(${name} sotto_${name})
endforeach()
target_compile_definitions(sotto::spdlog INTERFACE SPDLOG_FMT_EXTERNAL)

if(SOTTO_TOOL)
  include(tools/package/command.cmake)
endif()
if(SOTTO_INSTALL)
  include(tools/package/install.cmake)
endif()
