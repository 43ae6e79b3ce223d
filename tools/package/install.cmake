# What `cmake --install` puts in place. meson.build in this folder installs the same.

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_Interpreter_FOUND)
  message(FATAL_ERROR "SOTTO_INSTALL needs Python 3.9 or later, to write the packages: install python3")
endif()
if(NOT "${SOTTO_FLOOR}" STREQUAL "")
  message(WARNING "The floor is left out of the installed packages: define SOTTO_FLOOR in each program.")
endif()

install(DIRECTORY include/sotto DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(libraries ${back_end} sotto_glog sotto_spdlog sotto_tvm)
set_target_properties(${libraries} PROPERTIES EXCLUDE_FROM_ALL OFF)
install(TARGETS ${libraries})

set(flags SOTTO_USE_STACKTRACE=${SOTTO_USE_STACKTRACE}
  SOTTO_USE_LIBBACKTRACE=${SOTTO_USE_LIBBACKTRACE} ${library_defines})
list(TRANSFORM flags PREPEND -D)
if(SOTTO_USE_GFLAGS)
  list(APPEND flags -DSOTTO_USE_GFLAGS=1)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND flags -ldl)
endif()

# It always runs, since it follows folders of headers.
add_custom_target(sotto_packages ALL VERBATIM
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_LIST_DIR}/packages.py" "${PROJECT_BINARY_DIR}/packages"
    ${PROJECT_VERSION} "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_LIBDIR}" "${CMAKE_INSTALL_INCLUDEDIR}"
    "$<TARGET_FILE_NAME:${back_end}>" ${flags} ${link_flags})
install(DIRECTORY "${PROJECT_BINARY_DIR}/packages/" DESTINATION ${CMAKE_INSTALL_LIBDIR})
