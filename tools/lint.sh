#!/usr/bin/env bash
# Behind `./dev lint`: checks the files given, or all of them. Every warning is an error.
#
# A file that passed clang-tidy is not checked again until it, a header of ours that it includes,
# its flags, the checks or an installed version changes.
# shellcheck disable=SC2317  # The functions are called through xargs.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
passes=${XDG_CACHE_HOME:-$HOME/.cache}/loopcast/lint

# shellcheck source=tools/packages.sh
source "$root/tools/packages.sh"

# Prints a file's path and those of our headers that it includes, however deeply.
with_headers() {
  local -A seen=(["$1"]=1)
  local waiting=("$1") file name header
  while ((${#waiting[@]} > 0)); do
    file=${waiting[0]}
    waiting=("${waiting[@]:1}")
    echo "$file"
    while IFS= read -r name; do
      for header in "$name" "${file%/*}/$name"; do
        [[ -f $header && -z ${seen[$header]:-} ]] || continue
        seen[$header]=1
        waiting+=("$header")
      done
    done < <(sed -n 's/^ *# *include *"\(.*\)".*/\1/p' "$file")
  done
}

tidy() {
  local command key output
  command=$(grep -F '"command"' build/lint/compile_commands.json | grep -F "$root/$1" || true)
  key=$({
    echo "$versions ${command//"$root"/}"
    with_headers "$1" | xargs -d '\n' sha256sum .clang-tidy
  } | sha256sum)
  key=$passes/${key%% *}
  [[ -e $key ]] && return
  echo "clang-tidy $1" >&2
  # The build's warning options are GCC's, and the build enforces them. So is omp.h.
  if output=$(clang-tidy-22 -p build/lint --quiet --extra-arg=-Wno-error \
    --extra-arg=-Wno-unknown-warning-option \
    --extra-arg=-idirafter"$(gcc -print-file-name=include)" "$1" 2>&1); then
    touch "$key"
  else
    printf '%s\n' "$output"
    return 1
  fi
}

files=()
for file; do
  [[ -f $file ]] || { echo "lint: no such file: $file" >&2 && exit 2; }
  files+=("$(realpath --relative-to="$root" "$file")")
done
cd "$root"
if ((${#files[@]} == 0)); then
  mapfile -t files < <(find . \( -path './build*' -o -path ./.git -o -path ./.cache \
    -o -path ./python/build \) -prune -o -type f -printf '%P\n' | sort)
fi

formatted=() compiled=() scripts=() python=() typed=()
for file in "${files[@]}"; do
  case $file in
    *.cpp) formatted+=("$file") compiled+=("$file") ;;
    *.hpp) formatted+=("$file") && if (($# > 0)); then compiled+=("$file"); fi ;;
    *.sh | *.bash | dev | .ci/run) scripts+=("$file") ;;
    tests/python/*.py) python+=("$file") ;;
    *.py) python+=("$file") typed+=("$file") ;;
  esac
done

status=0
if ((${#formatted[@]} > 0)); then
  clang-format-22 --dry-run -Werror "${formatted[@]}" || status=1
fi
if ((${#scripts[@]} > 0)); then shellcheck --external-sources "${scripts[@]}" || status=1; fi
if ((${#python[@]} > 0)); then
  install_missing flake8 mypy python3-typeshed
  flake8 --max-line-length 100 "${python[@]}" || status=1
fi
if ((${#typed[@]} > 0)); then
  MYPYPATH=python mypy --strict --config-file python/pyproject.toml --cache-dir build/mypy \
    "${typed[@]}" || status=1
fi
if ((${#compiled[@]} > 0)); then
  mkdir -p "$passes"
  versions=$(
    clang-tidy-22 --version | grep -i version
    dpkg-query -W "${program_packages[@]}" "${test_packages[@]}" 2>/dev/null || true
  )
  export root passes versions
  export -f tidy with_headers
  # shellcheck disable=SC2016  # The inner shell expands $1.
  printf '%s\0' "${compiled[@]}" |
    xargs -0 -n 1 -P "${LOOPCAST_JOBS:-2}" bash -c 'tidy "$1"' - || status=1
fi
if ((status == 0)); then
  echo "lint: $((${#formatted[@]} + ${#scripts[@]} + ${#python[@]})) files are clean"
fi
exit "$status"
