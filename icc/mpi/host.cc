#include "icc/mpi/host.h"

#include <numeric>

namespace icc::mpi {
namespace {

template <typename Query, typename... Arguments>
int ask(Query query, Arguments... arguments) {
  int answer = 0;
  check(query(arguments..., &answer));
  return answer;
}

}  // namespace

bool has_started() { return ask(PMPI_Initialized) != 0; }
bool has_ended() { return ask(PMPI_Finalized) != 0; }
bool is_threaded() { return ask(PMPI_Query_thread) == MPI_THREAD_MULTIPLE; }
int rank_in(MPI_Comm comm) { return ask(PMPI_Comm_rank, comm); }
int ranks_in(MPI_Comm comm) { return ask(PMPI_Comm_size, comm); }
bool is_inter(MPI_Comm comm) { return !kSimulated && ask(PMPI_Comm_test_inter, comm) != 0; }

// They are the delete callbacks of attributes of MPI_COMM_SELF.
void at_finalize(int (*hook)()) {
  const auto on_delete = [](MPI_Comm, int, void* attribute, void*) {
    return reinterpret_cast<int (*)()>(attribute)();
  };
  int key = MPI_KEYVAL_INVALID;
  check(PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr));
  check(PMPI_Comm_set_attr(MPI_COMM_SELF, key, reinterpret_cast<void*>(hook)));
  check(PMPI_Comm_free_keyval(&key));
}

int highest_tag() {
  constexpr int kOfEveryMpi = 32767;
  int* highest = nullptr;
  return ask(PMPI_Comm_get_attr, MPI_COMM_WORLD, MPI_TAG_UB, &highest) != 0 ? *highest
                                                                            : kOfEveryMpi;
}

std::vector<int> translate_ranks(MPI_Comm from, MPI_Comm to) {
  MPI_Group from_group = MPI_GROUP_NULL;
  MPI_Group to_group = MPI_GROUP_NULL;
  check((is_inter(from) ? PMPI_Comm_remote_group : PMPI_Comm_group)(from, &from_group));
  check(PMPI_Comm_group(to, &to_group));
  const int size = ask(PMPI_Group_size, from_group);
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<int> translated(size);
  check(PMPI_Group_translate_ranks(from_group, size, ranks.data(), to_group, translated.data()));
  PMPI_Group_free(&from_group);
  PMPI_Group_free(&to_group);
  return translated;
}

OwnedComm::OwnedComm(MPI_Comm comm) : comm_(comm), rank_(rank_in(comm)), size_(ranks_in(comm)) {
  PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
}

}  // namespace icc::mpi
