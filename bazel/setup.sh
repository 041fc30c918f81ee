# shellcheck shell=bash
# Installs missing tools, for bazelw and the CI scripts. Everything it prints goes to stderr.

tool_cache=$HOME/.cache/icc

say() { echo "icc: $*" >&2; }

die() {
  say "$@"
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

is_debian() { has_command dpkg-query && has_command apt-get; }

# Installs those of the Debian packages listed in file $1 that are missing. Other systems are left to
# their owners.
need_debian_packages() {
  is_debian || return 0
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

# Sets the array "host_flags" to the flags with which Bazel builds over host $1, installing that if
# need be: mpich, openmpi, or conda-forge's mpich5, openmpi5 and mvapich. Host abi is MPICH 5 through
# MPI's standard ABI.
need_host() {
  local environment=$1 wrapper=mpicc packages
  # shellcheck disable=SC2034 # It is for the caller.
  case $1 in
    mpich) host_flags=() && return ;;
    openmpi) host_flags=(--config=openmpi) && return ;;
    # Debian's gfortran is too old to read this host's module files.
    mpich5 | abi) environment=mpich5 packages=(mpich=5.0.2 gfortran_impl_linux-64=15.3.0) ;;
    openmpi5) packages=(openmpi=5.0.11) ;;
    mvapich) packages=(mvapich=4.1 gfortran_impl_linux-64=15.3.0) ;;
  esac
  [[ $1 != abi ]] || wrapper=mpicc_abi
  need_conda_packages "$environment" "${packages[@]}" ||
    die "$1 comes from conda-forge; install micromamba, mamba or conda first"
  # shellcheck disable=SC2034
  host_flags=(--repo_env=MPICC="$tool_cache/$environment/bin/$wrapper" --platform_suffix="$1")
}

# Exports TORCH_PYTHON, a Python that has PyTorch, unless the user has named one.
need_pytorch() {
  [[ -z ${TORCH_PYTHON:-} ]] || return 0
  need_conda_packages pytorch pytorch-cpu=2.14.1 ||
    die "PyTorch comes from conda-forge; install micromamba, mamba or conda first," \
      "or set TORCH_PYTHON to a Python that has PyTorch 2.14"
  export TORCH_PYTHON=$tool_cache/pytorch/bin/python
}

# .bazelrc needs 7.1, and Bazel 8 needs a newer rules_cc than Debian's.
has_usable_bazel() { [[ $(bazel --version 2>/dev/null) =~ ^bazel\ 7\.[1-9] ]]; }

has_debian_bazel_rules() { [[ -d /usr/share/bazel/rules/cc && -d /usr/share/bazel/tools/skylib ]]; }

# Sets the array "bazel" to the command that starts Bazel, fetching version $1 if need be.
need_bazel() {
  local version=$1
  if ! has_conda_packages bazel "bazel=$version" && has_usable_bazel; then
    bazel=(bazel)
  elif need_conda_packages bazel "bazel=$version"; then
    export JAVA_HOME=$tool_cache/bazel/lib/jvm
    # conda-forge's bin/bazel is a script that splits arguments at spaces.
    bazel=("$tool_cache/bazel/bin/bazel-real" --output_user_root="$tool_cache/bazel/share/bazel")
  else
    die "Bazel 7 (7.1 or later) is not on the PATH, and Debian 12's Bazel 4 is too old." \
      "Install Bazel $version, or Bazelisk as 'bazel', or one of micromamba, mamba and conda," \
      "with which this script fetches Bazel. Then run this command again."
  fi
  # Debian's system-wide settings are for its own Bazel.
  bazel+=(--nosystem_rc)
}
