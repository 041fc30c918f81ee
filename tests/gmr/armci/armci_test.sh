#!/usr/bin/env bash
# Installs iCC, and runs a program that calls only ARMCI with libicc_gmr.so in place of ARMCI's GMR.
# Usage: armci_test.sh INSTALLER MPIEXEC MPICC FAMILY
set -euo pipefail
source tests/install/checks.sh
tests=$PWD/tests mpiexec=$PWD/$2 mpicc=$PWD/$3 family=$4

prefix=$TEST_TMPDIR/icc
"./$1" "$prefix" >/dev/null
cd "$TEST_TMPDIR"
[[ -f $("$mpicc" -print-file-name="libarmci-$family.a") ]] ||
  fail "libarmci-$family.a is missing; install Debian's libarmci-mpi-dev"

"$mpicc" -std=c99 -pedantic -Wall -Wextra -Werror -c "$tests"/gmr/armci/*.c
"$mpicc" ./*.o -o client -Wl,-Map=client.map -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" \
  -Wl,--no-as-needed -licc_gmr -larmci-"$family"

# The same checks must find ARMCI's GMR where it is.
"$mpicc" ./*.o -o stock -Wl,-Map=stock.map -larmci-"$family"
gmr_members() { sed -nE 's/.*libarmci.*\((gmr.*\.o)\).*/\1/p' "$1.map" | sort -u; }
gmr_functions() { nm --defined-only "$1" | awk '$2 ~ /[TtWw]/ && $3 ~ /^gmr_/ { print $3 }'; }
[[ $(gmr_members stock | wc -l) == 2 && -n $(gmr_functions stock) ]] ||
  fail "ARMCI's own GMR cannot be recognised"
[[ -z $(gmr_members client) ]] || fail "the link took $(gmr_members client) from ARMCI"
[[ -z $(gmr_functions client) ]] || fail "the program defines $(gmr_functions client)"

g++ -shared -fPIC "$tests/support/yielding_host.cc" -o yielding_host.so

# passes RANKS ARMCI_RANKS [SETTING=VALUE...] ./client [ARGUMENT]
passes() {
  echo "== $1 ranks: ${*:3}"
  logged log "$tests/support/run_ranks.sh" 60 "$mpiexec" "$1" env LD_PRELOAD=./yielding_host.so "${@:3}"
  [[ $(grep -c " of $2 passed" log) == "$2" ]] || fail "not all $2 ranks passed"
  # Rank 0 reports, and it shares the group's region only when it is alone.
  grep -q "Freed $(($2 == 1 ? 2 : 1)) leaked" log || fail "ARMCI_Finalize miscounted the regions left"
}

# As Debian sets it up, Open MPI cannot make the window of an ARMCI mutex for a lone rank.
passes 1 1 OMPI_MCA_osc=sm,pt2pt ./client
for ranks in 2 3 4; do passes $ranks $ranks ./client; done
passes 2 2 ARMCI_STRIDED_METHOD=IOV ARMCI_IOV_METHOD=BATCHED ./client
passes 2 2 ARMCI_SHR_BUF_METHOD=COPY ./client
passes 3 2 ./client --sub-communicator

# These go through MPI's one-sided calls. Only MPICH can fake nodes.
passes 2 2 ICC_TRANSPORT=p2p ./client
if [[ $family == mpich ]]; then passes 4 4 MPIR_CVAR_NUM_CLIQUES=2 ./client; fi

# Since 0.4, ARMCI-MPI's handles count requests, which this layer would have to add.
cat >newer.c <<'END'
#define GMR_WITHOUT_ARMCI
#include <gmr.h>
void ARMCI_INIT_HANDLE(int* requests) { *requests = 0; }
int main(void) {
  void* base;
  MPI_Init(0, 0);
  gmr_create(8, &base, &(ARMCI_Group){.comm = MPI_COMM_SELF});
  return MPI_Finalize();
}
END
"$mpicc" newer.c -o newer -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -licc_gmr
if OMPI_ALLOW_RUN_AS_ROOT=1 timeout 60 ./newer >log 2>&1; then fail "a newer ARMCI was not refused"; fi
grep -q "ARMCI-MPI is newer than release 0.4" log || fail "a newer ARMCI was not named: $(<log)"
