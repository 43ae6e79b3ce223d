# shellcheck shell=bash
# The rows of ./dev matrix for the authors of libraries and plugins, and for those who package sotto.
# Each starts in an empty folder outside the source tree.

: "${root:?}" "${consumer:?}" "${command_packages:?}"
unoptimised=(-G Ninja -DCMAKE_BUILD_TYPE=None)

# install_with_cmake PREFIX SOURCE OPTION...: builds and installs a project, and removes the build.
install_with_cmake() {
  quietly cmake -S "$2" -B installing "${unoptimised[@]}" -DCMAKE_INSTALL_LIBDIR=lib "${@:3}"
  quietly cmake --build installing
  quietly cmake --install installing --prefix "$PWD/$1"
  rm -rf installing
}

# expect_same_trees FOLDER FOLDER: the same files, equal unless a compiler made them.
expect_same_trees() {
  diff <(cd "$1" && find . ! -type d -printf '%p %l\n' | sort) \
    <(cd "$2" && find . ! -type d -printf '%p %l\n' | sort) || fail "$1 and $2 hold different files"
  diff -r -x 'libsotto*' -x bin "$1" "$2" || fail "the files of $1 and $2 differ"
}

# verify_library_user PREFIXES: a program uses the library that has been installed there.
verify_library_user() {
  rm -rf user
  quietly cmake -S "$root/tests/packaging/library/user" -B user "${unoptimised[@]}" \
    -DCMAKE_PREFIX_PATH="$1"
  build_and_verify user static_host shared_host
}

# verify_library PREFIX: a library is built on the sotto in that prefix, installed, and used.
verify_library() {
  rm -rf part
  install_with_cmake part "$root/tests/packaging/library" -DCMAKE_PREFIX_PATH="$PWD/$1"
  verify_library_user "$PWD/part;$PWD/$1"
}

# verify_reloading HOST FLAG...: builds two versions of a plugin, as the docs say to.
verify_reloading() {
  local version mode
  for version in 1 2; do
    g++ -std=c++20 -fPIC -shared -s -fvisibility=hidden -fvisibility-inlines-hidden \
      -DVERSION=$version "$consumer/plugin.cpp" -o $version.so "${@:2}"
  done
  for mode in sync async; do
    SOTTO_MODE=$mode "$1" 1.so 2.so 1.so 2>reloaded.txt || fail "$(<reloaded.txt)"
    sed -n 's/.*\] plugin //p' reloaded.txt | xargs >versions.txt
    expect versions.txt '^1 2 1$'
  done
}

# verify_plugin PREFIX static|shared: it reloads, and exports only its own function.
verify_plugin() {
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$PWD/$1/lib/pkgconfig pkg-config --cflags --libs sotto)
  if [[ $2 == static ]]; then
    g++ -std=c++20 -DHOST_LOGS "$consumer/reloader.cpp" -o reloader "${flags[@]}"
  else
    g++ -std=c++20 "$consumer/reloader.cpp" -o reloader
  fi
  LD_LIBRARY_PATH=$PWD/$1/lib verify_reloading ./reloader "${flags[@]}"
  nm --dynamic --defined-only --just-symbols 1.so | xargs >exported.txt
  expect exported.txt '^run_plugin$'
  [[ $2 == static ]] && return

  (($(wc -c <1.so) < 40000)) || fail "the plugin has $(wc -c <1.so) bytes"
  readelf --dynamic 1.so >needed.txt
  expect needed.txt "NEEDED.*\[libsotto\.so\.$("$root/tools/package/version.py" | cut -d . -f 1,2)\]"
  nm --dynamic --defined-only --demangle "$1/lib/libsotto.so" | sed '/ W sotto::/d' >foreign.txt
  expect_no foreign.txt .
}

# row_install calls this, with Meson's static package in ./moved.
verify_static_packages() {
  verify_plugin moved static
  readelf --symbols --wide --demangle moved/lib/libsotto.a >archive.txt
  expect archive.txt ' HIDDEN .*::find_back_end\(\)$'
  expect_no archive.txt ' UNIQUE | (GLOBAL|WEAK) +DEFAULT +[0-9]+ sotto::[^:]*::detail::'
  install_with_cmake by-cmake "$root"
  expect_same_trees moved by-cmake
  verify_library by-cmake
}

row_install_static() {
  install_and_move -Dtool=disabled --buildtype plain
  verify_library moved

  # Header-only, the standard library's templates would keep a plugin loaded but for that flag.
  pkg-config --cflags --libs sotto |
    xargs g++ -std=c++20 -DHOST_LOGS "$consumer/reloader.cpp" -o reloader
  verify_reloading ./reloader -I moved/include -fno-gnu-unique -lfmt

  install_with_cmake by-cmake "$root"
  verify_plugin by-cmake static
  rm -r cmake-build
  set_up_cmake_parent -DCMAKE_PREFIX_PATH="$PWD/by-cmake" -Dglog_DIR="$PWD/by-cmake/lib/cmake/sotto-glog"
  verify_usual_uses cmake-build
}

row_install_shared() {
  install_and_move -Dtool=disabled --buildtype plain -Ddefault_library=shared
  install_with_cmake by-cmake "$root" -DBUILD_SHARED_LIBS=ON
  expect_same_trees moved by-cmake
  verify_usual_uses cmake-build
  LD_LIBRARY_PATH=$PWD/moved/lib verify_look_alike
  for prefix in moved by-cmake; do
    verify_library $prefix
    verify_plugin $prefix shared
  done
}

row_install_tool() {
  need_packages "${command_packages[@]}"
  install_and_move --buildtype plain
  install_with_cmake by-cmake "$root" -DSOTTO_TOOL=ON
  expect_same_trees moved by-cmake
  expect by-cmake/share/man/man1/sotto.1 '^\.TH '
  expect by-cmake/share/bash-completion/completions/sotto.bash '^complete '
  expect by-cmake/share/zsh/site-functions/_sotto '^#compdef sotto'
  by-cmake/bin/sotto --version >version.txt
  expect version.txt "^sotto $(pkg-config --modversion sotto)$"
}

# export_with_sotto OPTION...: the library takes sotto from git, and installs both in ./both.
export_with_sotto() {
  snapshot
  install_with_cmake both "$root/tests/packaging/library" -DSOTTO_URL="file://$PWD/sotto" \
    -DSOTTO_INSTALL=ON "$@"
  rm -rf sotto
  verify_library_user "$PWD/both"
}

row_export_shared() {
  export_with_sotto -DBUILD_SHARED_LIBS=ON
  verify_plugin both shared
}

row_export_static() {
  export_with_sotto
}

# Without SOTTO_INSTALL, a parent installs only what its programs need, and compiles no dialect.
row_export_alone() {
  snapshot
  quietly cmake -S "$root/tests/packaging/library" -B cmake-build "${unoptimised[@]}" \
    -DSOTTO_URL="file://$PWD/sotto" -DBUILD_SHARED_LIBS=ON
  quietly cmake --build cmake-build
  quietly cmake --install cmake-build --prefix "$PWD/alone"
  find cmake-build -path '*tools/package/*.o' -printf '%f\n' | xargs >compiled.txt
  expect compiled.txt '^runtime\.cpp\.o$'
  find alone -name '*sotto*' -printf '%f\n' | xargs >installed.txt
  expect installed.txt '^libsotto\.so\.[0-9.]+ libsotto\.so\.[0-9.]+$'
}
