# shellcheck shell=bash
# Installs missing tools, for bazelw and the CI scripts. Everything it prints goes to stderr.

tool_cache=$HOME/.cache/icc

say() { echo "icc: $*" >&2; }

die() {
  say "$@"
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Installs those of the Debian packages listed in file $1 that are missing. Other systems are left to
# their owners.
need_debian_packages() {
  has_command dpkg-query || return 0
  local wanted installed package missing=()
  mapfile -t wanted < <(grep -v -e '^#' -e '^$' "$1")
  installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>' "${wanted[@]}" \
    2>/dev/null || true)
  for package in "${wanted[@]}"; do
    [[ $installed == *"<$package installed>"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local cure="As root, run: apt-get update && apt-get install ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  if ((EUID != 0)); then
    has_command sudo || die "packages are missing, and there is no sudo to install them. $cure"
    apt=(sudo "${apt[@]}")
  fi
  say "installing missing Debian packages: ${missing[*]}"
  "${apt[@]}" update >&2 || say "apt-get update failed; trying the package lists at hand"
  "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2 ||
    die "could not install the packages. $cure"
}

# Whether the environment $tool_cache/$1 holds each of the NAME=VERSION that follow.
has_conda_packages() {
  local prefix=$tool_cache/$1 package
  for package in "${@:2}"; do
    compgen -G "$prefix/conda-meta/${package/=/-}-*.json" >/dev/null || return 1
  done
}

# Makes it hold them, from conda-forge. Fails if there is no program to do so with.
need_conda_packages() {
  has_conda_packages "$@" && return
  local prefix=$tool_cache/$1 client
  for client in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    has_command "$client" || continue
    say "installing ${*:2} from conda-forge into $prefix"
    rm -rf "$prefix" # What an interrupted or older installation left.
    "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "${@:2}" >&2 || die "$client could not install ${*:2}. Check the network and try again."
    return
  done
  return 1
}
