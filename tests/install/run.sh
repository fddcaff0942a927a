#!/usr/bin/env bash
# Behind `./dev test-install`: builds a copy of the checkout in each way that docs/install.md
# gives, deletes the copy, and uses what is left. The argument is an up-to-date build folder.
set -euo pipefail
here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../..")
MAIN_BUILD=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export MAIN_BUILD XDG_CACHE_HOME=$work/cache CMAKE_GENERATOR=Ninja
export CMAKE_CXX_COMPILER_LAUNCHER=$here/reuse_object.sh
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

fail() {
  printf '%s\n' "$(<"$work/log")" "FAILED: $1" >&2
  exit 1
}
# Each of these runs a command, and keeps what it prints in the log.
works() { "$@" >"$work/log" 2>&1 </dev/null || fail "$*"; }
prints() { works "${@:2}" && said "$1"; }
refuses() {
  if "${@:2}" >"$work/log" 2>&1 </dev/null; then fail "this should not work: ${*:2}"; fi
  said "$1"
}
said() { tr -s ' \n' ' ' <"$work/log" | grep -qE -- "$1" || fail "this does not say: $1"; }
step() { echo "[$SECONDS s] $1"; }

# As on a host that has none of the simulator's libraries.
bare=(-DCMAKE_FIND_ROOT_PATH="$work/nothing" -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
  -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY}"=ONLY" -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON
  -DLOOPCAST_LLVM="$work/nothing")

# consume NAME CMAKE_OPTION...
consume() {
  works cmake -S "$here/consumer" -B "$1" "${@:2}"
  works cmake --build "$1"
  prints 'kept 32' "$1/use_policy"
  if [[ $* == *PARTS=simulator* ]]; then prints 'simulated with' timeout 300 "$1/use_simulator"; fi
}

# sweeps PROGRAM COMMAND...: the Python that the command starts finds that loopcast by itself.
# A product of matrices takes 2 N^3 operations.
sweeps() {
  prints "^$(realpath "$1") 1024 8192 \$" env -u LOOPCAST -u PYTHONPATH "${@:2}" -c '
import loopcast
points = loopcast.run("matmul", sweep={"N": [8, 16]})
print(loopcast.program().resolve(), *(point["flops"] for point in points))'
}

# predicts BIN DATA: the programs in BIN predict examples of DATA that their compilers have built.
# Each of four ranks sends 20 doubles to each of its four neighbours, in each of 3 sweeps.
predicts() {
  works "$1/loopcast-c++" -O2 -fopenmp "$2"/examples/solver/*.cpp -o solver
  prints 'sweeps in' ./solver 20
  prints 'solver on generic, 2 threads Predicted time' "$1/loopcast" run ./solver --set threads=2 -- 20
  works "$1/loopcast-cc" -O2 "$2/examples/halo.c" -o halo
  prints '"message_bytes": 7680,' "$1/loopcast" run ./halo --machine archer2 --set ranks=4 \
    --format json -- 20 3
  rm solver halo
}

step "a git repository of the checkout as it stands"
works git init --bare --initial-branch main origin.git
git=(git -C "$root" --git-dir "$work/origin.git" --work-tree . -c user.name=- -c user.email=-)
works "${git[@]}" add --all
works "${git[@]}" commit --no-gpg-sign --no-verify --message copy
url=file://$work/origin.git

step "FetchContent"
consume fetched-policy -DURL="$url" "${bare[@]}"
consume fetched-simulator -DURL="$url" -DPARTS=simulator
works cmake --install fetched-simulator --prefix "$work/theirs"
[[ ! -e theirs ]] || fail "loopcast adds to what another project installs"

step "install and package, with and without MPI"
works git clone "$url" source
refuses 'apt-get install .*libsimgrid-dev.*libclang' cmake -S source -B bare "${bare[@]}"
works cmake -S source -B bare -DLOOPCAST_SIMULATOR=OFF
works cmake --build bare
works cmake --install bare --prefix "$work/only-policy"
works cmake -S source -B build -DLOOPCAST_TESTS=OFF
works cmake --build build
works cmake --install build --prefix "$work/first"
works env HOME="$work/home" cmake --install build --prefix "$work/home/.local"
works cpack --config build/CPackConfig.cmake
works source/dev install cloned
prints 'Without MPI' cmake -S source -B build --fresh -DLOOPCAST_TESTS=OFF \
  -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
works cmake --build build
works cmake --install build --prefix "$work/no-mpi"
rm -rf source build bare origin.git
mv first 'moved here'

step "the installed program"
loopcast="$work/moved here/bin/loopcast"
data="$work/moved here/share/loopcast"
prints '^loopcast [0-9.]+ $' "$loopcast" --version
prints 'origin2000' "$loopcast" list machines
prints 'Predicted time' "$loopcast" run "$data/examples/heat.c" -DN=64 --report heat.html
prints 'Chart' cat heat.html
prints 'Measured time' "$loopcast" run matmul --set N=32 --set threads=2 --set tile=k-ary \
  --backend native
prints 'Measured time' "$loopcast" run jacobi --set N=32 --set ranks=2 --backend native
prints '^N,status.* 8,ok.* 16,ok' mpirun --oversubscribe -n 2 "$loopcast" run matmul \
  --sweep N=8,16 --format csv
prints 'points' "$loopcast" run "$data/validation/papers/ipsc2.yaml" --dry-run
prints 'json-schema.org' cat "$data"/schemas/{machine,workload,experiment}.schema.json
prints 'complete -F' cat "$data/../bash-completion/completions/loopcast"

predicts "$work/moved here/bin" "$data"
prints NEEDED readelf --dynamic "$work/moved here/bin/loopcast-cc"
if grep -q libclang log; then fail "the wrappers, which a build starts for each file, load libclang"; fi

step "what ./dev installed from a clone"
predicts cloned/bin cloned/share/loopcast
sweeps cloned/bin/loopcast PYTHONPATH="$work/cloned/lib/python3/dist-packages" /usr/bin/python3

step "the Python package"
python=/usr/bin/python3
sweeps "$loopcast" PYTHONPATH="$work/moved here/lib/python3/dist-packages" "$python"
sweeps home/.local/bin/loopcast HOME="$work/home" "$python"
works "$python" -m pip install --no-build-isolation --no-index --target site "$data/python"
sweeps "$loopcast" PYTHONPATH="$work/site" "$python"
prints 'Choose' "$python" "$data/examples/scripts/choose_machine.py"

step "the program without MPI"
prints 'Built without MPI' no-mpi/bin/loopcast --version
prints 'Predicted time' no-mpi/bin/loopcast run jacobi --set N=32 --set ranks=4
refuses 'where MPI is installed' mpirun --oversubscribe -n 2 no-mpi/bin/loopcast run matmul
refuses 'need MPI' env MPICC=absent no-mpi/bin/loopcast run jacobi --set N=32 --set ranks=2 \
  --backend native

step "find_package"
consume found-simulator -DCMAKE_PREFIX_PATH="$work/moved here" -DPARTS=simulator
consume found-policy -DCMAKE_PREFIX_PATH="$work/moved here" "${bare[@]}"
refuses 'needs these Debian packages' cmake -S "$here/consumer" -B found-policy -DPARTS=simulator
refuses 'built without its simulator' cmake -S "$here/consumer" -B found-none -DPARTS=simulator \
  -DCMAKE_PREFIX_PATH="$work/only-policy"

step "the Debian package"
works dpkg-deb --field loopcast_*.deb Depends
for package in libsimgrid libclang1 clang-22 libc6-dev gcc 'g\+\+' libopenmpi-dev openmpi-bin; do
  said "(^| )$package"
done
works dpkg-checkbuilddeps -d "$(<log)" /dev/null  # Each of them is a package that is installed here.
works dpkg-deb --extract loopcast_*.deb unpacked
prints 'Predicted time' unpacked/usr/bin/loopcast run unpacked/usr/share/loopcast/examples/heat.c -DN=64
predicts unpacked/usr/bin unpacked/usr/share/loopcast
# Debian's Python looks in that folder of /usr with no set-up.
prints ' /usr/lib/python3/dist-packages ' "$python" -I -c 'import sys; print("", *sys.path)'
sweeps unpacked/usr/bin/loopcast PYTHONPATH="$work/unpacked/usr/lib/python3/dist-packages" "$python"
step "all works"
