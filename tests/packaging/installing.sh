# shellcheck shell=bash
# The rows of ./dev matrix that try each way of getting sotto. Each starts in an empty folder
# outside the source tree.

consumer=${root:?}/tests/packaging/consumer
# shellcheck disable=SC2034 # for the other rows
strictly=(-std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror
  -I "$root/include" -I "$root/include/sotto/compat")

row_plain() {
  g++ -std=c++20 -I "$root/include" "$consumer/app.cpp" -lfmt -o app
  verify_app modules ./app

  ! g++ -std=c++17 -Wfatal-errors -I "$root/include" -c "$consumer/app.cpp" 2>old.txt ||
    fail "it compiled as C++17"
  expect old.txt 'error: .*sotto needs C\+\+20'
}

# Makes ./sotto a repository of the source tree as it is now, uncommitted changes included.
snapshot() {
  git init --quiet --initial-branch main sotto
  git -C sotto --work-tree "$root" add --all
  git -C sotto -c user.name=test -c user.email=test@example.invalid commit --quiet --message=snapshot
  git -C sotto reset --quiet --hard
}

# build_and_verify FOLDER TARGET...: for a Meson or a CMake build of the consumer.
build_and_verify() {
  local folder=$1 target
  shift
  quietly ninja -C "$folder" "$@"
  for target in "$@"; do
    case $target in
      glog_app) verify_glog_app "$folder/$target" ;;
      spdlog_app) verify_spdlog_app "$folder/$target" ;;
      tvm_app) verify_tvm_app "$folder/$target" ;;
      *_host) verify_one_state "$folder/$target" ;;
      *) verify_app lines "$folder/$target" ;;
    esac
  done
}

# expect_back_end library|header FOLDER TARGET: where the target's own objects find the back end.
expect_back_end() {
  local found=header
  find "$2" -regextype posix-extended -regex ".*/(lib)?$3(\.a|\.so)?\.(p|dir)/[^/]*\.o" \
    -exec nm --demangle {} + >symbols.txt
  expect symbols.txt 'sotto::'
  if grep -q ' U .*::find_back_end()' symbols.txt; then found=library; fi
  [[ $found == "$1" ]] || fail "$3 takes the back end from the $found, not the $1"
}

# compile_command FOLDER FILE: how a build compiles the source file of that name.
compile_command() {
  jq -r --arg file "/$2" '.[] | select(.file | endswith($file)).command' "$1/compile_commands.json"
}

# The SOTTO_ defines of the command on stdin, sorted.
sotto_defines() {
  python3 -c 'import shlex; print(*shlex.split(input()), sep="\n")' | grep '^-DSOTTO_' | sort -u
}

# set_up_meson_parent OPTION...: the consumer in ./meson-build, with the wrap that stdin begins.
set_up_meson_parent() {
  cp -r "$consumer" parent
  mkdir parent/subprojects
  { cat && printf '[provide]\ndependency_names = sotto, sotto-glog, sotto-spdlog, sotto-tvm\n'; } >parent/subprojects/sotto.wrap
  quietly meson setup meson-build parent --force-fallback-for=sotto "$@"

  expect_no meson-build/meson-logs/meson-log.txt '[Cc]atch2|CLI11|WARNING'
  compile_command meson-build app.cpp >commands.txt
  expect_no commands.txt '-W(extra|pedantic|shadow|conversion)|-fvisibility'
}

# wrap_snapshot OPTION...
wrap_snapshot() {
  snapshot
  printf '[wrap-git]\nurl = file://%s/sotto\nrevision = HEAD\n' "$PWD" | set_up_meson_parent "$@"
}

# set_up_cmake_parent OPTION...: the consumer in ./cmake-build.
set_up_cmake_parent() {
  quietly cmake -S "$consumer" -B cmake-build -G Ninja -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG=-g1 -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
}

# verify_usual_uses FOLDER: those that cost no second compilation of the back end.
verify_usual_uses() {
  build_and_verify "$1" app glog_app spdlog_app tvm_app static_host shared_host
  for target in app static_part shared_part; do expect_back_end library "$1" $target; done
}

# verify_other_uses FOLDER: each of these compiles the back end again.
verify_other_uses() {
  build_and_verify "$1" header_only_host old_abi_app own_runtime_app
  expect_back_end header "$1" header_only_part
  expect_back_end header "$1" old_abi_app
}

row_wrap_git() {
  wrap_snapshot
  meson introspect --targets meson-build >targets.json
  jq -r '[.[] | select(.subproject).name] | join(" ")' targets.json >targets.txt
  expect targets.txt '^sotto sotto-glog sotto-spdlog sotto-tvm$'
  jq -r '.[] | select(.subproject and .build_by_default).name' targets.json >always_built.txt
  expect_no always_built.txt .
  meson introspect --installed meson-build >installed.txt
  expect installed.txt '^\{\}$'
  verify_usual_uses meson-build
}

# The parent installs the shared back end, and nothing else of sotto's.
row_wrap_shared() {
  wrap_snapshot -Dsotto:default_library=shared
  meson introspect --installed meson-build | jq -r '[.[] | split("/")[-1]] | sort | join(" ")' >installed.txt
  expect installed.txt '^libsotto\.so( libsotto\.so\.[0-9.]+){2}$'
  build_and_verify meson-build app static_host shared_host
  readelf --dynamic meson-build/app >needed.txt
  expect needed.txt 'NEEDED.*\[libsotto\.so\.'
}

row_wrap_mixed() {
  wrap_snapshot
  verify_other_uses meson-build
}

row_wrap_archive() {
  need_packages xz-utils
  snapshot
  quietly meson setup dist sotto -Dtests=disabled -Dtool=disabled -Dexamples=disabled
  quietly meson dist -C dist --no-tests
  local archive
  archive=$(realpath dist/meson-dist/sotto-*.tar.xz)
  set_up_meson_parent -Dsotto:runtime=header -Dsotto:stacktrace=disabled \
    '-Dsotto:floor=info,app.cpp@dispatch=1' <<WRAP
[wrap-file]
directory = $(basename "$archive" .tar.xz)
source_url = file://$archive
source_filename = $(basename "$archive")
source_hash = $(cut -d ' ' -f 1 "$archive.sha256sum")
WRAP
  quietly ninja -C meson-build app
  expect_back_end header meson-build app
  [[ -z $(find meson-build -name libsotto.a) ]] || fail "it built a library that nothing uses"
  verify_failed_check none meson-build/app
  verify_floor meson-build/app
}

row_fetch_content() {
  snapshot
  set_up_cmake_parent -DSOTTO_URL="file://$PWD/sotto"
  verify_usual_uses cmake-build
  verify_other_uses cmake-build
}

# The whole parent has the old library ABI, in one configuration, so the library must have it too.
row_subdirectory() {
  set_up_cmake_parent -DSOTTO_FOLDER="$root" '-DSOTTO_FLOOR=info,app.cpp@dispatch=1' \
    '-DPARENT_DEFINES=$<$<CONFIG:Debug>:_GLIBCXX_USE_CXX11_ABI=0>'
  quietly ninja -C cmake-build header_only_app
  [[ ! -e cmake-build/sotto/libsotto.a ]] || fail "it built a library that nothing uses"
  expect_back_end header cmake-build header_only_app
  verify_floor cmake-build/header_only_app
  quietly ninja -C cmake-build app
  expect_back_end library cmake-build app
  verify_floor cmake-build/app
  verify_failed_check lines cmake-build/app
}

# Compiles nothing.
row_same_defines() {
  wrap_snapshot
  set_up_cmake_parent -DSOTTO_FOLDER="$PWD/sotto" -DCMAKE_BUILD_TYPE=
  expect_same_defines
  diff <(grep -Eo 'tools/package/\w+\.cpp"' meson-build/compile_commands.json | sort -u) \
    <(grep -Eo 'tools/package/\w+\.cpp"' cmake-build/compile_commands.json | sort -u) ||
    fail "Meson and CMake build the library from different files"
  compile_command cmake-build runtime.cpp >commands.txt
  expect commands.txt ' -O2 '
  meson introspect --projectinfo meson-build | jq -r '.subprojects[0].version' >version.txt
  expect version.txt "^$(sotto/tools/package/version.py)$"

  rm -r meson-build cmake-build
  local flags='-D_GLIBCXX_DEBUG -fsanitize=thread'
  quietly meson setup meson-build parent --force-fallback-for=sotto -Dcpp_args="$flags" \
    -Dcpp_link_args="$flags" '-Dsotto:floor=info, net\*=2' -Dsotto:{stacktrace,gflags}=disabled
  set_up_cmake_parent -DSOTTO_FOLDER="$PWD/sotto" -DCMAKE_CXX_FLAGS="$flags" \
    '-DSOTTO_FLOOR=info, net\*=2' -DSOTTO_USE_{STACKTRACE,GFLAGS}=OFF
  expect_same_defines
  expect defines.txt '^-DSOTTO_PACKAGE_ABI=3$'
  expect defines.txt '^-DSOTTO_PACKAGE_SANITIZER=1$'
}

expect_same_defines() {
  for file in runtime.cpp {glog,spdlog,tvm}_app.cpp; do
    compile_command meson-build "$file" | sotto_defines >defines.txt
    compile_command cmake-build "$file" | sotto_defines | diff defines.txt - ||
      fail "Meson and CMake give $file different defines"
  done
}

# refuses REGEX COMMAND...: the command fails, and says so in words that match.
refuses() {
  ! "${@:2}" >refusal.txt 2>&1 || fail "it should have failed: ${*:2}"
  tr -s '\n ' ' ' <refusal.txt >words.txt
  expect words.txt "$1"
}

row_missing() {
  mkdir nothing
  local meson=(meson setup --wrap-mode nofallback -Dexamples=disabled)
  PKG_CONFIG_LIBDIR=nothing CMAKE=false refuses 'needs fmt.*libfmt-dev' "${meson[@]}" a "$root"
  cp "$(pkg-config --path fmt)" nothing/
  for feature in tool:libcli11-dev gflags:libgflags-dev tests:catch2; do
    PKG_CONFIG_LIBDIR=nothing CMAKE=false refuses "install ${feature#*:}" \
      "${meson[@]}" "${feature%:*}" "$root" "-D${feature%:*}=enabled"
  done
  refuses 'needs the stacktrace feature' \
    "${meson[@]}" b "$root" -Dstacktrace=disabled -Dlibbacktrace=enabled

  local cmake=(cmake -G Ninja -S "$root" -B cmake-build)
  refuses 'needs fmt.*libfmt-dev' "${cmake[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON
  cmake+=(-UCMAKE_DISABLE_FIND_PACKAGE_fmt -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,simdjson,LibArchive}"=ON")
  quietly "${cmake[@]}"
  refuses 'SOTTO_TOOL needs CLI11.*libcli11-dev' "${cmake[@]}" -DSOTTO_TOOL=ON
  refuses 'needs the headers of Boost.*libboost-dev' "${cmake[@]}" -USOTTO_BOOST_INCLUDE_DIR \
    -DSOTTO_USE_STACKTRACE=ON -DCMAKE_FIND_ROOT_PATH="$PWD/nothing" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
}

# install_and_move OPTION...: leaves sotto in ./moved, and no trace of where it was installed.
install_and_move() {
  quietly meson setup sotto-build "$root" --prefix "$PWD/first" --libdir lib \
    -Dtests=disabled -Dexamples=disabled "$@"
  compile_command sotto-build runtime.cpp >library_command.txt
  quietly meson install -C sotto-build
  mv first moved
  rm -r sotto-build
  export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig

  set_up_cmake_parent -DCMAKE_PREFIX_PATH="$PWD/moved" -Dglog_DIR="$PWD/moved/lib/cmake/sotto-glog"
  diff <(pkg-config --cflags sotto-glog | sotto_defines) \
    <(compile_command cmake-build glog_app.cpp | sotto_defines) ||
    fail "pkg-config and CMake give different defines"
}

# build_with_pkg_config PROGRAM PACKAGE FLAG...
build_with_pkg_config() {
  pkg-config --cflags --libs "$2" | xargs g++ -std=c++20 -g1 "$consumer/$1.cpp" -o "$1" "${@:3}"
}

# A project finds sotto as glog in each of the usual ways, and as spdlog, but only when it is told to.
verify_look_alike() {
  local project=(cmake -S "$root/tests/packaging/look_alike" -G Ninja) program
  PKG_CONFIG_PATH='' quietly "${project[@]}" -B asked -DSPDLOG_WANTED=1.15.2 \
    -DCMAKE_PROJECT_INCLUDE="$PWD/moved/lib/sotto/as-glog/use.cmake" \
    -DCMAKE_PREFIX_PATH="$PWD/moved/lib/sotto/as-spdlog"
  quietly ninja -C asked
  expect asked/CMakeCache.txt '^glog_DIR.*/as-glog/'
  for program in asked/by_{module,pkg_config,bare_name}; do
    verify_glog_app "$program"
    ldd "$program" >libraries.txt
    expect_no libraries.txt libglog
  done
  for program in asked/spdlog_by_{package,module}; do verify_spdlog_app "$program"; done

  need_packages libgoogle-glog-dev libspdlog-dev
  quietly "${project[@]}" -B unasked -DSPDLOG_WANTED=1.9 -DCMAKE_PREFIX_PATH="$PWD/moved"
  grep -E '^(GLOG_|glog_DIR|spdlog_DIR|libglog_PREFIX)' unasked/CMakeCache.txt >found.txt
  expect found.txt '^GLOG_LIBRARY.*libglog'
  expect found.txt '^glog_DIR.*cmake/glog$'
  expect_no found.txt moved
}

row_install() {
  install_and_move -Dtool=disabled --buildtype plain
  build_with_pkg_config app sotto
  verify_app lines ./app
  verify_usual_uses cmake-build
  quietly meson setup meson-build "$consumer" -Dwerror=false
  build_and_verify meson-build app
  expect_back_end library meson-build app
  build_and_verify meson-build tvm_app
  verify_look_alike
  verify_static_packages

  refuses 'needs Boost.*libboost-dev' cmake cmake-build -USOTTO_BOOST_INCLUDE_DIR \
    -DCMAKE_FIND_ROOT_PATH="$PWD/nothing" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
  refuses 'needs fmt.*libfmt-dev' cmake cmake-build -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON
}

# As the docs install it, for programs that are built in other ways than the library.
row_install_mixed() {
  need_packages "${command_packages[@]:?}" clang
  install_and_move
  expect library_command.txt ' -O2 '
  moved/bin/sotto explain 'net/*=2' src/net/conn.cc >explained.txt
  expect explained.txt 'net/\*=2'
  expect moved/share/man/man1/sotto.1 '^\.SS sotto stats$'
  expect moved/share/bash-completion/completions/sotto.bash '^complete .* sotto$'
  expect moved/share/zsh/site-functions/_sotto '^#compdef sotto$'
  moved/bin/sotto --version >version.txt
  expect version.txt "^sotto $(pkg-config --modversion sotto)$"
  verify_other_uses cmake-build

  build_with_pkg_config glog_app sotto-glog
  verify_glog_app ./glog_app
  # Without the dialect's package, the source file compiles the dialect's back end.
  build_with_pkg_config glog_app sotto -I moved/include/sotto/compat -DSOTTO_USE_GFLAGS=0
  verify_glog_app ./glog_app
  build_with_pkg_config tvm_app sotto -I moved/include/sotto/compat/for_tvm
  verify_tvm_app ./tvm_app
  for flags in '-fno-exceptions -fno-rtti' '-DFMT_HEADER_ONLY' '-fsanitize=address'; do
    # shellcheck disable=SC2086 # a list of flags
    build_with_pkg_config app sotto $flags
    verify_app lines ./app
  done
  pkg-config --cflags --libs sotto | xargs clang++ -std=c++20 -gdwarf-4 "$consumer/app.cpp" -o app
  verify_app lines ./app

  build_with_pkg_config app sotto -fsanitize=thread
  TSAN_OPTIONS=halt_on_error=1 SOTTO_MODE=async verify_files ./app
}

row_install_header() {
  install_and_move -Dtool=disabled -Druntime=header
  [[ ! -e moved/lib/libsotto.a ]] || fail "it installed the library"
  build_with_pkg_config app sotto
  verify_app lines ./app
  build_and_verify cmake-build app
  expect_back_end header cmake-build app
}

# A newer fmt than the system's, as the parent's own and under a library that has the system's.
row_other_fmt() {
  command -v micromamba >/dev/null || skip "micromamba is not installed"
  need_peers
  install_and_move -Dtool=disabled --buildtype plain
  build_with_pkg_config app sotto -I "${peers:?}/include" -DFMT_HEADER_ONLY
  verify_app lines ./app

  rm -r cmake-build
  set_up_cmake_parent -DSOTTO_FOLDER="$root" -DOWN_FMT="$peers/include"
  build_and_verify cmake-build app
  expect_back_end library cmake-build app
}
