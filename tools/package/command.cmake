# Builds the sotto command, and installs it with its man page and completions.

function(_sotto_require package debian other)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "SOTTO_TOOL needs ${package}: install ${debian} (Debian, Ubuntu) or ${other}")
  endif()
endfunction()
find_package(CLI11 2.1 CONFIG QUIET)
_sotto_require(CLI11 libcli11-dev cli11-devel)
find_package(simdjson CONFIG QUIET)
_sotto_require(simdjson libsimdjson-dev simdjson-devel)
find_package(LibArchive 3.4 QUIET)
_sotto_require(LibArchive libarchive-dev libarchive-devel)

# Meson's file has the one list of the sources.
file(READ tools/meson.build sources)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tools/meson.build)
string(REGEX MATCHALL "command/[a-z0-9_/]+\\.cpp" sources "${sources}")
list(TRANSFORM sources PREPEND tools/)

add_executable(sotto_tool ${sources})
set_target_properties(sotto_tool PROPERTIES OUTPUT_NAME sotto UNITY_BUILD OFF)
target_include_directories(sotto_tool PRIVATE tools/command)
target_include_directories(sotto_tool SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})
target_link_libraries(sotto_tool
  PRIVATE sotto_static CLI11::CLI11 simdjson::simdjson ${LibArchive_LIBRARIES})

if(NOT SOTTO_INSTALL)
  return()
endif()
install(TARGETS sotto_tool)

# The command itself prints these, so it must be able to run here.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()
function(_sotto_install_help form folder name)
  add_custom_command(TARGET sotto_tool POST_BUILD VERBATIM
    COMMAND sotto_tool help --as ${form} > help.${form})
  install(FILES "${PROJECT_BINARY_DIR}/help.${form}" DESTINATION "${folder}" RENAME ${name})
endfunction()
_sotto_install_help(man "${CMAKE_INSTALL_MANDIR}/man1" sotto.1)
_sotto_install_help(bash "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" sotto.bash)
_sotto_install_help(zsh "${CMAKE_INSTALL_DATADIR}/zsh/site-functions" _sotto)
