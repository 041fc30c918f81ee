// What icc_torch calls through ctypes; icc_torch/native.py mirrors it. Python is too slow to poll,
// and has ended before a process knows its exit status, so those parts are here.
#pragma once

#include <cstdint>

namespace icc::torch {

enum class Kind : long {
  barrier,
  bcast,
  reduce,
  allreduce,
  gatherv,
  scatterv,
  allgather,
  allgatherv,
  reduce_scatter_block,
  reduce_scatter,
  alltoallv,
  send,
  receive,
};

// A v form's lists follow it, each with an entry for every rank: counts and then displacements, the
// input's first.
struct Call {
  long comm;
  long microseconds;  // How long to wait for it at once.
  Kind kind;
  long input;
  long output;
  long count;      // Of elements in a reduction, and otherwise of bytes.
  long reduction;  // From icc_torch_reduction. In a message, its tag.
  long peer;       // Or the root.
};

// What waiting for a request gives, unless it has succeeded.
inline constexpr long kPending = -1;
inline constexpr long kFailed = -2;
inline constexpr long kCancelled = -3;

// Runs a function of iCC's for the caller's thread, which icc_torch_error tells of any failure.
bool succeeds(long code);

}  // namespace icc::torch

#pragma GCC visibility push(default)
extern "C" {

const char* icc_torch_error();  // This thread's latest.

// ---- The job. Those that return a number give -1 if they fail.
bool icc_torch_speaks_pmi();
bool icc_torch_has_mpi_started();
long icc_torch_start_mpi();  // Returns the world rank.
long icc_torch_world_size();
long icc_torch_start_icc();  // Returns a communicator of all ranks that is the package's own.
void icc_torch_bcast_text(char* text, int length);  // From world rank 0, through the host.
void icc_torch_answer_pmi(int socket);  // Until the process ends, with no other rank's help.
void icc_torch_skip_finalize();         // As some call will never end.

// Collective over those ranks alone.
long icc_torch_make_comm(const int* world_ranks, int count, int tag);
void icc_torch_free_comm(long comm);

// ---- Requests. They have numbers from 1.
long icc_torch_reduction(const char* datatype, const char* operation);  // -1 if there is none.

// Returns the request, or 0 if the call has succeeded already. A receive always has a request.
long icc_torch_start(const icc::torch::Call* call);

// Returns a receive's source, or 0 for another call, or one of the constants above. A request that
// has been freed is pending.
long icc_torch_wait(long request, long microseconds);
bool icc_torch_cancel(long request);
void icc_torch_free(long request);  // If it has not ended, its buffers must last for ever.

// For the background thread: advances the requests that nobody waits for. Returns one that has
// ended, or 0 now and then while any is pending, or -1 once it has been stopped.
long icc_torch_advance();
void icc_torch_hurry(long request);  // Somebody may be waiting for it to be returned.
void icc_torch_stop();
}
#pragma GCC visibility pop
