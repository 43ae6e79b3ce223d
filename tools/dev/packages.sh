# shellcheck shell=bash
# Installs what the development scripts need. Source it, then: need_packages jq lnav

# shellcheck disable=SC2034 # for the scripts that source this one
{
  build_packages=(g++ meson ninja-build pkgconf libfmt-dev libboost-dev)
  command_packages=(libcli11-dev libsimdjson-dev libarchive-dev)
  test_packages=("${build_packages[@]}" "${command_packages[@]}" catch2 binutils clang cmake git jq
    lnav bzip2 lz4 xz-utils zstd groff-base zsh
    logrotate python3 python3-dev tzdata libgoogle-glog-dev libgflags-dev libasio-dev
    libspdlog-dev libsystemd-dev nlohmann-json3-dev libeigen3-dev)
}

# need_packages NAME...: installs those of these Debian packages that are missing, and removes
# none. Elsewhere it names them and carries on, since they may well be there under other names.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalent of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if ! dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  echo "Installing from Debian: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get -qq update >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
      install -y --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# need_conda_prefix PREFIX SPEC...: makes PREFIX hold these conda-forge packages.
need_conda_prefix() {
  local prefix=$1 stamp=$1/.requested
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, to install from conda-forge: $*" >&2
    return 1
  fi
  echo "Installing from conda-forge into $prefix: $*" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@" >&2 &&
    echo "$*" >"$stamp"
}

# For the test of the bridge, since Debian 12's Abseil has no log library. Without it that is skipped.
need_abseil() { need_conda_prefix "${root:?}/build/abseil" libabseil=20240722 || true; }

# The loggers that the benchmark compares, in $peers.
need_peers() {
  peers=${root:?}/build/peers
  need_conda_prefix "$peers" 'spdlog>=1.15' 'glog>=0.7' 'libabseil>=20250000' quill libboost-headers \
    tracy-profiler-client
}
