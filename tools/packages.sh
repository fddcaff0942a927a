# The Debian packages that each job needs, and how the missing ones are installed.
# shellcheck shell=bash disable=SC2034  # The lists are for the scripts that source this.

program_packages=(g++ gcc cmake ninja-build pkgconf libboost-graph-dev libclang-22-dev libcli11-dev
  libfmt-dev libhwloc-dev libisl-dev libotf2-trace-dev libsimgrid-dev libyaml-cpp-dev
  libopenmpi-dev openmpi-bin nlohmann-json3-dev zlib1g-dev libicu-dev libunistring-dev
  libeigen3-dev libjs-chart.js libxxhash-dev clang-22 llvm-22-dev binutils libboost-context-dev)
# The versions of LLVM's OpenMP runtime exclude each other, and any will do.
[[ -e /usr/lib/x86_64-linux-gnu/libomp.so.5 ]] || program_packages+=(libomp5-19)
test_packages=(catch2 libbenchmark-dev librapidcheck-dev otf2-tools valgrind chromium python3
  python3-jsonschema python3-yaml patch jq flang-22 make)
# For the tests of the Python package and of the examples.
python_packages=(python3-pytest python3-pandas python3-matplotlib python3-pip python3-setuptools
  python3-wheel git)
fuzz_packages=(libclang-rt-22-dev)
package_packages=(dpkg-dev file)
lint_packages=(clang-format-22 clang-tidy-22 shellcheck)

# A line for each package, of all that dpkg prints, and whatever is not routine.
progress() {
  sed -u -E -e 's/^Unpacking ([^ :]+).*/dev: unpacking \1/' \
    -e '/^(Selecting|Preparing|Setting up|Processing|\(Reading|update-alternatives)/d'
}

install_missing() {
  # On another system, CMake names whatever it cannot find.
  command -v dpkg-query >/dev/null && command -v apt-get >/dev/null || return 0
  local installed package missing=()
  installed=$(dpkg-query -W -f='${db:Status-Status}:${Package} ' "$@" 2>/dev/null || true)
  for package; do
    [[ " $installed" == *" installed:$package "* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "dev: installing ${missing[*]}" >&2
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi
  local install=("${apt[@]}" install -y --no-install-recommends --no-remove "${missing[@]}")
  if ! (
    set -o pipefail
    flock 9  # apt does not wait for another download. Any file of the checkout serves as the lock.
    # The first try fails if the package lists are absent or stale.
    "${install[@]}" 2>/dev/null | progress && exit
    "${apt[@]}" update || true
    "${install[@]}" | progress
  ) 9<"${BASH_SOURCE[0]}" </dev/null >&2; then
    echo "dev: that failed; as root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}
