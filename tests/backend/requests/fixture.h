// What the tests of non-blocking and persistent calls share.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>

#include "icc/backend/has_persistent.h"
#include "icc/backend/requests/request_table.h"
#include "tests/backend/fixture.h"

namespace icc::test {

// Whether iCC's calls are kept moving by a thread that must not call MPI.
inline bool has_thread_without_host() {
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40300000
  return std::getenv("ONE_THREAD") != nullptr && !is_mvapich();
#else
  return false;
#endif
}

inline bool takes_requests() {
#if !defined(MPICH_VERSION) && !defined(OPEN_MPI)
  if (std::getenv("ONE_THREAD") != nullptr) return false;
#endif
  return !has_thread_without_host() || std::getenv("ICC_TRANSPORT") == nullptr;
}

inline bool is_iccs(MPI_Request request) {
  core::PendingCall* const call = core::request_table().find_and_own(request);
  if (call != nullptr) core::request_table().release(*call);
  return call != nullptr;
}

// An allreduce of the ranks' numbers from 1, times the index of the element plus `salt`.
class Sum {
 public:
  explicit Sum(int length, int salt = 0) : input(length), output(length) { refill(salt); }

  void refill(int salt) {
    salt_ = salt;
    for (int index = 0; index < length(); ++index)
      input[index] = (world_rank() + 1) * (index + salt);
  }

  MPI_Request& start(MPI_Comm comm) {
    EXPECT_EQ(
        MPI_Iallreduce(input.data(), output.data(), length(), MPI_INT, MPI_SUM, comm, &request),
        MPI_SUCCESS);
    EXPECT_EQ(is_iccs(request), takes_requests());
    return request;
  }

  void finish() {
    EXPECT_EQ(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    check();
  }

  void check() const {
    const int triangle = world_size() * (world_size() + 1) / 2;
    int wrong = 0;
    for (int index = 0; index < length(); ++index)
      wrong += output[index] != triangle * (index + salt_) ? 1 : 0;
    EXPECT_EQ(wrong, 0);
  }

  int length() const { return static_cast<int>(input.size()); }

  Ints input;
  Ints output;
  MPI_Request request = MPI_REQUEST_NULL;

 private:
  int salt_ = 0;
};

inline constexpr int kLong =
    100'000;  // No rank can finish so long a call without the others' help.

// `comm` is connected, and has had no call.
class Requests : public DropIn {
 protected:
  Requests() {
    MPI_Comm_free(&comm);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }

  // Rank 0 gets here before any other rank goes on.
  void let_rank_0_lead() const {
    if (rank > 0) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int other = 1; rank == 0 && other < size; ++other)
      MPI_Send(nullptr, 0, MPI_INT, other, 0, MPI_COMM_WORLD);
  }
};

}  // namespace icc::test
