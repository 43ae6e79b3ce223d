# shellcheck shell=bash
# The rows of ./dev matrix that only compile the public headers. Each starts in an empty folder
# outside the source tree.

: "${root:?}" "${strictly:?}"

public_headers() {
  (cd "$root/include" && printf '%s\n' sotto/{*.hpp,compat/*.hpp,compat/glog/*.h})
}

# Writes a source file for each set of public headers that may be used together: each dialect
# defines LOG. The arguments are headers that come first.
write_header_sets() {
  local name pattern
  while read -r name pattern; do
    { printf '%s\n' "$@" && public_headers | grep -E "$pattern" | grep -v '/short\.hpp$'; } |
      sed -n 's/.\+/#include <&>/p' >"$name.cpp"
  done <<'SETS'
native ^sotto/[^/]*$
glog /compat/glog/
tvm /compat/tvm
SETS
  echo '#include <sotto/short.hpp>' >>native.cpp
  # The sinks for syslog and systemd need those systems' headers, and some headers only refuse.
  { printf '%s\n' "$@" && (cd "$root/include" &&
    grep -L "^#error \"sotto's spdlog has no" sotto/compat/for_spdlog/spdlog/{,cfg/,sinks/}*.h); } |
    sed -n '/sinks\/sys/d; s/.\+/#include <&>/p' >spdlog.cpp
  # Macros and templates are compiled only where they are used.
  cat "${consumer:?}/app.cpp" >>native.cpp
  cat "$consumer/glog_app.cpp" >>glog.cpp
  echo 'void f(int n) { ICHECK_EQ(n, 1) << n; LOG(INFO) << n; VLOG(1) << n; }' >>tvm.cpp
  echo 'void f(int n) { spdlog::info("{}", n); SPDLOG_WARN(n); }' >>spdlog.cpp
}

# compile_each COMMAND...: checks every source file here, and goes on after one that fails.
compile_each() {
  printf '%s\n' ./*.cpp | xargs -n 1 -P "$(nproc)" "$@" -fsyntax-only
}

# Clang takes each header alone and without the back end, and g++ takes them together and with it.
row_headers() {
  need_packages clang
  write_header_sets
  compile_each g++ "${strictly[@]}"
  rm ./*.cpp
  local header
  for header in $(public_headers); do
    echo "#include <$header>" >"alone_$(basename "$header").cpp"
  done
  compile_each clang++ "${strictly[@]}" -DSOTTO_SEPARATE_RUNTIME
}

row_no_statement() {
  need_packages clang
  echo '#include <sotto/log.hpp>' >quiet.cpp
  local compiler mode bytes
  for compiler in 'g++ -O0' 'g++ -O2' 'clang++ -O0'; do
    for mode in -USOTTO_SEPARATE_RUNTIME -DSOTTO_SEPARATE_RUNTIME; do
      $compiler "${strictly[@]}" $mode -c quiet.cpp
      bytes=$(size quiet.o | awk 'NR == 2 { print $4 }')
      ((bytes < 2048)) || fail "$compiler $mode emits $bytes bytes for a file with no statement"
    done
  done
}

# The headers after those of libraries that define short macros, and under unusual flags.
row_neighbours() {
  need_packages clang qtbase5-dev libx11-dev g++-mingw-w64-x86-64-posix
  borrow_headers
  local qt failed=()
  read -ra qt < <(pkg-config --cflags Qt5Core | sed 's/-I/-isystem /g')
  try() {
    compile_each "${@:2}" "${strictly[@]}" || failed+=("$1")
  }

  write_header_sets QtCore/QtCore
  try Qt g++ -fPIC "${qt[@]}"
  write_header_sets X11/Xlib.h X11/Xutil.h
  try X11 g++
  write_header_sets windows.h
  try windows.h x86_64-w64-mingw32-g++-posix -isystem headers

  write_header_sets
  local warnings=(-Wzero-as-null-pointer-constant -Wswitch-enum)
  try "g++'s warnings" g++ "${warnings[@]}" -Wuseless-cast
  try "Clang's warnings" clang++ "${warnings[@]}"
  try -fno-char8_t g++ -fno-char8_t
  ((${#failed[@]} == 0)) || fail "the headers do not compile with:$(printf ' [%s]' "${failed[@]}")"
}
