// Starts and ends MPI and iCC, and makes communicators.
#include <mpi.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "iCC_mpi.h"
#include "icc/torch/native/native.h"

namespace icc::torch {
namespace {

pid_t process = 0;  // The one that started MPI, if the package did.
MPI_Comm host_world = MPI_COMM_NULL;
iCC_g_Comm own_world = iCC_g_COMM_NULL;
int skips_finalize = 0;

// A rank that has failed must not wait for the others. One that has not waits asleep, as the others
// may have hours of work left, and it then learns whether MPI_Finalize would return.
void finalize_at_exit(int status, void* /*argument*/) {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (status != EXIT_SUCCESS || process != getpid() || has_ended != 0) return;
  if (own_world != iCC_g_COMM_NULL) {
    iCC_g_Request request = iCC_g_REQUEST_NULL;
    long code = iCC_g_Iallreduce(&skips_finalize, &skips_finalize, 1, iCC_g_INT, iCC_g_IMAX,
                                 own_world, &request);
    for (long is_over = 0; code == iCC_g_OK && is_over == 0; code = iCC_g_Test(&request, &is_over))
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (code != iCC_g_OK || skips_finalize != 0) return;
  }
  iCC_g_Finalize();
  MPI_Finalize();
}

// After the start, MPICH asks only for barriers inside MPI_Finalize, which all ranks have reached.
void answer_pmi(int socket) {
  std::FILE* const requests = fdopen(socket, "r");
  std::array<char, 4096> line{};
  while (std::fgets(line.data(), line.size(), requests) != nullptr) {
    const std::string_view request = line.data();
    if (request.starts_with("cmd=abort")) std::_Exit(EXIT_FAILURE);
    dprintf(socket, request.starts_with("cmd=barrier_in") ? "cmd=barrier_out\n"
                    : request.starts_with("cmd=finalize") ? "cmd=finalize_ack\n"
                                                          : "cmd=error rc=-1 msg=too_late\n");
  }
}

}  // namespace
}  // namespace icc::torch

using namespace icc::torch;

bool icc_torch_speaks_pmi() {
#ifdef MPICH_VERSION
  return true;
#else
  return false;
#endif
}

bool icc_torch_has_mpi_started() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  return has_started != 0;
}

long icc_torch_start_mpi() {
  int threads = 0;
  if (icc_torch_has_mpi_started()) {
    MPI_Query_thread(&threads);
  } else {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threads);
    process = getpid();
    on_exit(finalize_at_exit, nullptr);
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return threads == MPI_THREAD_MULTIPLE ? rank : -1;
}

long icc_torch_world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

long icc_torch_start_icc() {
  if (!succeeds(iCC_g_Group_init()) || !succeeds(iCC_g_Comm_dup(iCC_g_COMM_WORLD, &own_world)))
    return -1;
  MPI_Comm_dup(MPI_COMM_WORLD, &host_world);
  return std::bit_cast<long>(own_world);
}

void icc_torch_bcast_text(char* text, int length) {
  PMPI_Bcast(text, length, MPI_CHAR, 0, MPI_COMM_WORLD);
}

void icc_torch_answer_pmi(int socket) { std::thread(answer_pmi, socket).detach(); }

void icc_torch_skip_finalize() { skips_finalize = 1; }

long icc_torch_make_comm(const int* world_ranks, int count, int tag) {
  MPI_Group everyone = MPI_GROUP_NULL;
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_group(host_world, &everyone);
  MPI_Group_incl(everyone, count, world_ranks, &members);
  PMPI_Comm_create_group(host_world, members, tag, &host);
  iCC_g_Comm comm = iCC_g_COMM_NULL;
  const bool is_made = succeeds(iCC_g_Comm_from_mpi(host, &comm));
  PMPI_Comm_free(&host);
  MPI_Group_free(&members);
  MPI_Group_free(&everyone);
  return is_made ? std::bit_cast<long>(comm) : -1;
}

void icc_torch_free_comm(long comm) {
  auto* handle = std::bit_cast<iCC_g_Comm>(comm);
  iCC_g_Comm_free(&handle);
}
