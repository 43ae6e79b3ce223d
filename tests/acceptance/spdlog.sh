# shellcheck shell=bash
# The projects of ./dev acceptance that were written for spdlog.

: "${root:?}" "${work:?}" "${installed:?}" "${cmake_options:?}"

# The dialect's names are spdlog's too, so this looks for two that only the real one defines.
real_spdlog='libspdlog|spdlog::(logger::log_it_|details::circular_q)'

# It is built without exceptions, and has a pattern of its own.
project_bear() {
  local build=$work/bear-build program
  local tests=(citnames/citnames intercept/{exec,intercept} lib{flags/flags,result/result,shell/shell,sys/sys})
  tests=("${tests[@]/%/_unit_test}")
  need_packages lib{gmock,grpc++,protobuf}-dev nlohmann-json3-dev protobuf-compiler-grpc
  fetch trixie bear 3.1.6
  quietly cmake -S "$work/bear/source" -B "$build" "${cmake_options[@]}" \
    -DCMAKE_PREFIX_PATH="$installed/lib/sotto/as-spdlog" -DCMAKE_CXX_STANDARD=20 \
    -DCMAKE_PROJECT_VERSION=3.1.6 -DENABLE_UNIT_TESTS=ON
  quietly cmake --build "$build"
  for program in bear/bear intercept/wrapper citnames/citnames_unit_test; do
    expect_only_sotto "$build/$program" "$real_spdlog"
  done
  expect_passes 144 "${tests[@]/#/$build/}"
}

# The library that holds its logging. Its tests read what spdlog prints, with sinks of their own too.
project_cryfs() {
  local build=$work/cryfs-build program=$work/cryfs-build/test/cpp-utils/cpp-utils-test
  need_packages libboost-{chrono,filesystem,program-options,system,thread}-dev \
    lib{curl4-openssl,fuse,range-v3,ssl}-dev
  fetch bookworm cryfs 0.11.3
  quietly cmake -S "$work/cryfs" -B "$build" "${cmake_options[@]}" \
    -DCMAKE_PREFIX_PATH="$installed/lib/sotto/as-spdlog" -DBUILD_TESTING=ON -DCRYFS_UPDATE_CHECKS=OFF \
    -DDEPENDENCY_CONFIG="$work/cryfs/cmake-utils/DependenciesFromLocalSystem.cmake"
  quietly cmake --build "$build" --target cpp-utils-test
  expect_only_sotto "$program" "$real_spdlog"
  expect_passes 964 "$program"
}
