# shellcheck shell=bash
# The rows of ./dev matrix that try other compilers, flags and platforms. Each starts in an empty
# folder outside the source tree.

: "${root:?}" "${consumer:?}" "${strictly:?}" "${test_packages:?}"
with_lines=(-g -DSOTTO_USE_LIBBACKTRACE=1 -lbacktrace)

# build_app COMPILER FLAG...
build_app() {
  "$1" "${strictly[@]}" "$consumer/app.cpp" -o app "${@:2}"
}

# Gives another system's compiler fmt and Boost, and none of this system's own headers.
borrow_headers() {
  mkdir headers
  ln -s /usr/include/fmt /usr/include/boost headers/
}

# run_suite FOLDER OPTION...: the folder is kept, so a second run builds only what has changed.
run_suite() {
  need_packages "${test_packages[@]}"
  cd "$root" || exit
  configure "$@" -Dwerror=true
  quietly ninja -C "$1" -k 0
  run_meson_tests "$1" --no-suite compiler --timeout-multiplier 3
}

row_cxx23() {
  need_packages clang
  for compiler in g++ clang++; do
    build_app "$compiler" -std=c++2b -lfmt
    verify_app modules ./app
  done
}

row_no_exceptions() {
  need_packages clang
  for compiler in g++ clang++; do
    build_app "$compiler" -fno-exceptions -fno-rtti -lfmt "${with_lines[@]}"
    verify_app lines ./app
    SOTTO_ON_FATAL=throw verify_failed_check lines ./app
  done
}

row_lto() {
  need_packages clang llvm
  for compiler in g++ clang++; do
    build_app "$compiler" -O2 -flto=auto -fvisibility=hidden -Wl,--gc-sections -lfmt "${with_lines[@]}"
    verify_app lines ./app
  done
}

row_static() {
  build_app g++ -static -DFMT_HEADER_ONLY -Wl,--fatal-warnings "${with_lines[@]}"
  verify_app lines ./app
}

row_no_boost() {
  build_app g++ -DSOTTO_USE_STACKTRACE=0 -MD -MF headers.txt -lfmt
  expect_no headers.txt '/boost/'
  verify_app none ./app
}

row_no_libbacktrace() {
  build_app g++ -rdynamic -lfmt
  verify_app modules ./app
  expect check.txt '#0 check_shape'
}

# Not Debian's libc++, whose unwinder would remove GNU's. A compiled fmt is built against libstdc++.
row_libcxx() {
  command -v micromamba >/dev/null || skip "micromamba is not installed"
  local prefix=$root/build/libcxx
  need_conda_prefix "$prefix" clangxx libcxx-devel fmt libboost-headers
  micromamba list --prefix "$prefix" '^(clangxx|libcxx|fmt)$'
  for standard in c++20 c++23; do
    build_app "$prefix/bin/clang++" -std=$standard -stdlib=libc++ -isystem "$prefix/include" \
      -DFMT_HEADER_ONLY -g -DSOTTO_USE_LIBBACKTRACE=1 "$(g++ -print-file-name=libbacktrace.a)"
    ldd app >libraries.txt
    expect libraries.txt 'libc\+\+\.so'
    verify_app lines ./app
  done
}

row_cuda() {
  command -v nvcc >/dev/null || skip "nvcc is not installed"
  nvcc -std=c++20 -I "$root/include" -c "$consumer/kernel.cu" -DSOTTO_SEPARATE_RUNTIME
  nvcc -std=c++20 -I "$root/include" "$consumer/kernel.cu" -lfmt -o kernel
  SOTTO_LOG=kernel=1 ./kernel 2>kernel.txt
  expect kernel.txt 'kernel\.cu:[0-9]+\] launching 4 threads bytes=16$'
}

row_newest() {
  command -v micromamba >/dev/null || skip "micromamba is not installed"
  local prefix=$root/build/newest
  need_conda_prefix "$prefix" gxx fmt 'catch2>=3' libboost-headers cli11 simdjson libarchive \
    meson pkg-config
  # conda-forge has no libbacktrace; Debian's is plain C and links anywhere.
  ln -sf "$(g++ -print-file-name=libbacktrace.a)" "$prefix/lib/"
  # This compiler does not search Debian's headers, and a test takes values from these two.
  ln -sfn /usr/include/nlohmann /usr/include/eigen3 "$prefix/include/"
  export PATH=$prefix/bin:$PATH
  unset CXX
  micromamba list --prefix "$prefix" '^(gxx|fmt|catch2|libboost-headers|cli11|meson)$'
  build_app g++ -O2 -isystem "$prefix/include" -lfmt "${with_lines[@]}"
  verify_app lines ./app
  # Debian's gflags would put all of Debian's headers in front of this compiler's own.
  run_suite build/newest-tests -Dcpp_std=c++23 -Dlibbacktrace=enabled -Dgflags=disabled
}

row_aarch64() {
  need_packages g++-aarch64-linux-gnu qemu-user
  local setup=$root/build/aarch64
  mkdir -p "$setup"
  printf '%s\n' 'Name: fmt' 'Description: fmt, header-only' 'Cflags: -DFMT_HEADER_ONLY' \
    "Version: $(pkg-config --modversion fmt)" includedir=/usr/include libdir=/nowhere \
    >"$setup/fmt.pc"
  cat >"$setup/cross.ini" <<CROSS
[binaries]
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-L', '/usr/aarch64-linux-gnu']

[properties]
pkg_config_libdir = ['$setup', '/usr/share/pkgconfig']
boost_root = '/usr'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
CROSS
  run_suite build/aarch64-tests --cross-file "$setup/cross.ini"
}

row_windows() {
  need_packages g++-mingw-w64-x86-64-posix wine wine64
  borrow_headers
  local mingw=(x86_64-w64-mingw32-g++-posix -static -isystem headers -DFMT_HEADER_ONLY)
  build_app "${mingw[@]}"
  # The overrides keep Wine from fetching .NET and a browser engine, and from starting a debugger.
  export WINEPREFIX=$root/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
  mkdir -p "$WINEPREFIX"
  quietly wine wineboot --init
  verify_app modules timeout 60 wine app.exe
  verify_exit_while_busy timeout 60 wine app.exe

  # A name that is not ASCII, and a way down that Windows users type.
  LANG=C.UTF-8 SOTTO_FILE='日志\é.log' wine app.exe statements
  expect 日志/é.log 'listening on 8080'
  SOTTO_RECORD=2 wine app.exe statements 2>recorder.txt
  expect recorder.txt '^sotto: .*cannot create the recording'
  expect recorder.txt 'listening on 8080'
  ! SOTTO_MODE=async SOTTO_CRASH_HANDLER=on timeout 60 wine app.exe abort 2>crash.txt ||
    fail "abort() did not stop it"
  expect crash.txt 'last words$'
  expect crash.txt 'Crashed: SIGABRT'

  # The same program inside a DLL, whose threads Windows would kill at exit.
  mkdir dll
  build_app "${mingw[@]}" -shared -Dmain=run -Wl,--export-all-symbols -o dll/app.dll
  echo 'int run(int, char**); int main(int argc, char** argv) { return run(argc, argv); }' |
    "${mingw[@]}" -xc++ - -xnone dll/app.dll -o dll/host.exe
  verify_exit_while_busy timeout 60 wine dll/host.exe

  # Neither order of inclusion clashes with <windows.h>, and sotto does not bring it in.
  local compile=("${mingw[@]}" "${strictly[@]}" -fsyntax-only)
  "${compile[@]}" -include windows.h "$consumer/app.cpp"
  "${compile[@]}" -include glog/logging.h -MD -MF headers.txt "$consumer/glog_app.cpp"
  expect_no headers.txt 'include/windows\.h'
  rm headers/boost # which also tries a machine without it
  "${compile[@]}" -include sotto/log.hpp -include windows.h "$consumer/app.cpp"
  wineserver --wait
}

# Zig carries the C headers of these systems, which is enough to compile for them but not to run.
row_macos_bsd() {
  command -v micromamba >/dev/null || skip "micromamba is not installed"
  need_conda_prefix "$root/build/zig" 'zig>=0.15'
  borrow_headers
  export ZIG_GLOBAL_CACHE_DIR=$PWD/cache
  for target in aarch64-macos x86_64-freebsd x86_64-netbsd x86_64-linux-musl; do
    echo "$target"
    "$root/build/zig/bin/zig" c++ -target $target "${strictly[@]}" -isystem headers \
      -Wno-nullability-completeness -Wno-nullability-extension \
      -include glog/logging.h -c "$consumer/app.cpp" -o app.o
  done
}
