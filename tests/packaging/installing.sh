# shellcheck shell=bash
# The rows of ./dev matrix that try each way of getting sotto. Each starts in an empty folder
# outside the source tree.

consumer=${root:?}/tests/packaging/consumer
strictly=(-std=c++20 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror
  -I "$root/include" -I "$root/include/sotto/compat")

row_plain() {
  g++ -std=c++20 -I "$root/include" "$consumer/app.cpp" -lfmt -o app
  verify_app modules ./app

  ! g++ -std=c++17 -Wfatal-errors -I "$root/include" -c "$consumer/app.cpp" 2>old.txt ||
    fail "it compiled as C++17"
  expect old.txt 'error: .*sotto needs C\+\+20'
}

# g++ takes each header with the runtime in it, and Clang without.
row_headers() {
  need_packages clang
  local header flags=("${strictly[@]}" -fsyntax-only)
  for header in "$root"/include/sotto/{*.hpp,compat/*.hpp,compat/glog/*.h}; do
    echo "#include <${header#"$root/include/"}>" >"alone_$(basename "$header").cpp"
  done
  printf '%s\n' alone_*.cpp | xargs -n 1 -P "$(nproc)" g++ "${flags[@]}"
  printf '%s\n' alone_*.cpp | xargs -n 1 -P "$(nproc)" clang++ "${flags[@]}" -DSOTTO_SEPARATE_RUNTIME
}

# Makes ./sotto a repository of the source tree as it is now, uncommitted changes included.
snapshot() {
  git init --quiet sotto
  git -C sotto --work-tree "$root" add --all
  git -C sotto -c user.name=test -c user.email=test@example.invalid commit --quiet --message=snapshot
  git -C sotto reset --quiet --hard
}

# build_parent OPTION...: builds the consumer in ./parent-build, with the wrap that stdin begins.
build_parent() {
  cp -r "$consumer" parent
  mkdir parent/subprojects
  { cat && printf '[provide]\ndependency_names = sotto, sotto-glog\n'; } >parent/subprojects/sotto.wrap
  quietly meson setup parent-build parent --force-fallback-for=sotto "$@"
  quietly ninja -C parent-build

  expect_no parent-build/meson-logs/meson-log.txt '[Cc]atch2|CLI11|WARNING'
  meson introspect --targets parent-build | jq -r '[.[].name] | sort | join(" ")' >targets.txt
  expect targets.txt '^app glog_app sotto$'
  meson introspect --installed parent-build >installed.txt
  expect installed.txt '^\{\}$'
  jq -r '.[] | select(.file | endswith("app.cpp")).command' parent-build/compile_commands.json \
    >commands.txt
  expect_no commands.txt '-W(extra|pedantic|shadow|conversion)|-fvisibility'
  verify_glog_app parent-build/glog_app
}

row_wrap_git() {
  need_packages git jq
  snapshot
  build_parent <<WRAP
[wrap-git]
url = file://$PWD/sotto
revision = HEAD
WRAP
  verify_app lines parent-build/app
  [[ ! -e parent-build/subprojects/sotto/libsotto.a ]] || fail "it built a runtime that nothing uses"
}

row_wrap_archive() {
  need_packages git jq xz-utils
  snapshot
  quietly meson setup dist sotto -Dtests=disabled -Dtool=disabled -Dexamples=disabled
  quietly meson dist -C dist --no-tests
  local archive
  archive=$(realpath dist/meson-dist/sotto-*.tar.xz)
  build_parent -Dsotto:runtime=compiled -Dsotto:stacktrace=disabled \
    '-Dsotto:floor=info,app.cpp@dispatch=1' <<WRAP
[wrap-file]
directory = $(basename "$archive" .tar.xz)
source_url = file://$archive
source_filename = $(basename "$archive")
source_hash = $(cut -d ' ' -f 1 "$archive.sha256sum")
WRAP
  expect commands.txt -DSOTTO_SEPARATE_RUNTIME
  verify_failed_check none parent-build/app
  SOTTO_LOG=9 parent-build/app statements 2>floor.txt
  expect floor.txt 'on a channel$'
  expect_no floor.txt '\] visit'

  ! meson setup refused parent -Dsotto:stacktrace=disabled -Dsotto:libbacktrace=enabled \
    --force-fallback-for=sotto >refused.txt || fail "libbacktrace was enabled without Boost"
  expect refused.txt 'needs the stacktrace feature'
}

# install_and_move OPTION...: leaves sotto in ./moved, and no trace of where it was installed.
install_and_move() {
  need_packages cmake
  quietly meson setup sotto-build "$root" --prefix "$PWD/first" --libdir lib \
    -Dtests=disabled -Dexamples=disabled "$@"
  quietly meson install -C sotto-build
  mv first moved
  rm -r sotto-build
  export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
}

# build_with_cmake TARGET...
build_with_cmake() {
  quietly cmake -S "$consumer" -B cmake-build -G Ninja -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_PREFIX_PATH="$PWD/moved" \
    -Dglog_DIR="$PWD/moved/lib/cmake/sotto-glog"
  quietly ninja -C cmake-build "$@"
  diff <(pkg-config --cflags sotto-glog | grep -o -- '-DSOTTO_[A-Z_=01]*' | sort -u) \
    <(grep -o -- '-DSOTTO_[A-Z_=01]*' cmake-build/compile_commands.json | sort -u) ||
    fail "pkg-config and CMake give different defines"
}

# build_with_pkg_config PROGRAM PACKAGE
build_with_pkg_config() {
  pkg-config --cflags --libs "$2" | xargs g++ -std=c++20 -g "$consumer/$1.cpp" -o "$1"
}

row_install() {
  install_and_move -Dtool=disabled
  build_with_pkg_config app sotto
  verify_app lines ./app
  build_with_cmake app
  verify_app lines cmake-build/app
}

row_install_compiled() {
  need_packages libcli11-dev
  install_and_move -Druntime=compiled
  build_with_pkg_config app sotto
  verify_app lines ./app
  build_with_pkg_config glog_app sotto-glog
  verify_glog_app ./glog_app
  build_with_cmake app glog_app
  verify_app lines cmake-build/app
  verify_glog_app cmake-build/glog_app
  quietly meson setup meson-build "$consumer" -Dwerror=false
  quietly ninja -C meson-build app
  verify_app lines meson-build/app
  moved/bin/sotto explain 'net/*=2' src/net/conn.cc >explained.txt
  expect explained.txt 'net/\*=2'
}
