// iCC's requests beside the host's in every Wait and Test function, by either of its names.
#include <unistd.h>

#include <array>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "tests/backend/requests/fixture.h"

namespace icc::test {
namespace {

constexpr int kCount = 5;
using Handles = std::array<MPI_Request, kCount>;
using Statuses = std::array<MPI_Status, kCount>;
// Completes some requests, and leaves their statuses at their indices.
using Complete = std::function<void(Handles&, Statuses&)>;

template <typename Function>
Complete each_alone(Function function) {
  return [=](Handles& handles, Statuses& statuses) {
    for (int index = 0; index < kCount; ++index) {
      if (handles[index] != MPI_REQUEST_NULL) function(&handles[index], &statuses[index]);
    }
  };
}

template <typename Function>
Complete any(Function function) {
  return [=](Handles& handles, Statuses& statuses) {
    int index = MPI_UNDEFINED;
    MPI_Status status;
    function(handles.data(), &index, &status);
    if (index != MPI_UNDEFINED) statuses[index] = status;
  };
}

Complete some(decltype(&MPI_Waitsome) function) {
  return [=](Handles& handles, Statuses& statuses) {
    int done = 0;
    std::array<int, kCount> indices{};
    Statuses listed;
    function(kCount, handles.data(), &done, indices.data(), listed.data());
    for (int place = 0; place < done; ++place) statuses[indices[place]] = listed[place];
  };
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WAYS(P)                                                                                    \
  each_alone(P##Wait),                                                                             \
      each_alone([](MPI_Request* handle, MPI_Status* status) { P##Test(handle, &flag, status); }), \
      [](Handles& all, Statuses& statuses) { P##Waitall(kCount, all.data(), statuses.data()); },   \
      [](Handles& all, Statuses& statuses) {                                                       \
        P##Testall(kCount, all.data(), &flag, statuses.data());                                    \
      },                                                                                           \
      any([](MPI_Request* all, int* index, MPI_Status* status) {                                   \
        P##Waitany(kCount, all, index, status);                                                    \
      }),                                                                                          \
      any([](MPI_Request* all, int* index, MPI_Status* status) {                                   \
        P##Testany(kCount, all, index, &flag, status);                                             \
      }),                                                                                          \
      some(P##Waitsome), some(P##Testsome)
// NOLINTEND(bugprone-macro-parentheses)

TEST_F(Requests, MixWithTheHostsInEveryCompletion) {
  static int flag = 0;
  int way = 0;
  for (const Complete& complete : std::vector<Complete>{WAYS(MPI_), WAYS(PMPI_)}) {
    SCOPED_TRACE(++way);
    Sum short_sum(2, way);
    Sum long_sum(kLong, way);
    int received = -1;
    Handles handles;
    handles[0] = long_sum.start(comm);
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &handles[1]);
    handles[2] = MPI_REQUEST_NULL;
    handles[3] = short_sum.start(comm);
    MPI_Isend(&rank, 1, MPI_INT, (rank + 1) % size, way, comm, &handles[4]);

    Statuses statuses{};
    while (std::ranges::count(handles, MPI_REQUEST_NULL) < kCount) {
      complete(handles, statuses);
      std::this_thread::yield();
    }
    short_sum.check();
    long_sum.check();
    EXPECT_EQ(received, (rank + last) % size);
    EXPECT_EQ(statuses[1].MPI_TAG, way);
    MPI_Test_cancelled(&statuses[0], &flag);
    EXPECT_EQ(flag, 0);
  }
  Sum last_sum(1);
  last_sum.start(comm);
  last_sum.finish();
  EXPECT_FALSE(core::request_table().has_any());
}

// The write needs rank 0 to wait for it, and the others join the sum only after that.
TEST_F(Requests, WaitallMovesAFilesRequestToo) {
  const std::string path =
      testing::TempDir() + "requests_test." + std::to_string(host_sum(getpid()));
  MPI_File file = MPI_FILE_NULL;
  ASSERT_EQ(MPI_File_open(MPI_COMM_WORLD, path.c_str(),
                          MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE,
                          MPI_INFO_NULL, &file),
            MPI_SUCCESS);
  Sum sum(1);
  std::array<MPI_Request, 2> handles = {MPI_REQUEST_NULL};
  MPI_File_iwrite_at_all(file, 4L * rank, &rank, 1, MPI_INT, &handles[1]);
  if (rank > 0) MPI_Wait(&handles[1], MPI_STATUS_IGNORE);
  handles[0] = sum.start(comm);
  EXPECT_EQ(MPI_Waitall(2, handles.data(), MPI_STATUSES_IGNORE), MPI_SUCCESS);
  sum.check();
  MPI_File_close(&file);
}

#if MPI_VERSION >= 4
// MPICH's MPI_Testall fails on such a request.
TEST_F(Requests, WaitallTakesAPersistentCollectiveOfTheHosts) {
  Sum sum(1);
  MPI_Request barrier = MPI_REQUEST_NULL;
  PMPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &barrier);
  if (rank == 0) sum.start(comm);
  MPI_Start(&barrier);
  EXPECT_EQ(MPI_Waitall(1, &barrier, MPI_STATUSES_IGNORE), MPI_SUCCESS);
  let_rank_0_lead();
  if (rank > 0) sum.start(comm);
  sum.finish();
  MPI_Request_free(&barrier);
}
#endif

TEST_F(Requests, GetStatusLeavesTheRequest) {
  Sum sum(kLong);
  sum.start(comm);
  for (int flag = 0; flag == 0;) MPI_Request_get_status(sum.request, &flag, MPI_STATUS_IGNORE);
  sum.check();
  EXPECT_TRUE(is_iccs(sum.request));
  sum.finish();
}

TEST_F(Requests, WaitanyReturnsTheHostsRequestWhileOursCannotEnd) {
  Sum sum(1);
  if (rank == 0) {
    std::array<MPI_Request, 2> handles{sum.start(comm)};
    MPI_Irecv(nullptr, 0, MPI_INT, 1, 5, comm, &handles[1]);
    int index = 0;
    MPI_Waitany(2, handles.data(), &index, MPI_STATUS_IGNORE);
    EXPECT_EQ(index, 1);
  }
  if (rank == 1) MPI_Send(nullptr, 0, MPI_INT, 0, 5, comm);
  let_rank_0_lead();
  if (rank > 0) sum.start(comm);
  sum.finish();
}

}  // namespace
}  // namespace icc::test
