// The program's attribute callbacks, operators and error handlers may do what MPI lets them.
#include <array>
#include <atomic>
#include <csetjmp>
#include <mutex>

#include "tests/backend/fixture.h"

namespace icc::test {
namespace {

class DeleteCallbacks : public DropIn {
 protected:
  DeleteCallbacks() {
    const auto sum = [](MPI_Comm dying, int, void* count, void*) -> int {
      expect_sum(dying);
      ++*static_cast<int*>(count);
      return MPI_SUCCESS;
    };
    for (int& key : keys) MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum, &key, nullptr);
  }
  ~DeleteCallbacks() override {
    for (int& key : keys) MPI_Comm_free_keyval(&key);
  }

  // The ranks set their attributes at different times, so they are deleted in different orders.
  void set_around_a_collective(int round, int attributes) {
    const int early = (rank + round) % (attributes + 1);
    for (int key = 0; key < early; ++key) MPI_Comm_set_attr(comm, keys[key], &calls);
    expect_sum(comm);
    for (int key = early; key < attributes; ++key) MPI_Comm_set_attr(comm, keys[key], &calls);
  }

  std::array<int, 3> keys{};
  int calls = 0;
};

TEST_F(DeleteCallbacks, MayCommunicateWheneverTheyWereSet) {
  for (int round = 0; round < 50; ++round, renew()) set_around_a_collective(round, 3);
  EXPECT_EQ(calls, 150);
}

TEST_F(DeleteCallbacks, MayMakeTheFirstCollective) {
  for (int round = 0; round < 50; ++round, renew()) {
    for (const int key : keys) MPI_Comm_set_attr(comm, key, &calls);
  }
  EXPECT_EQ(calls, 150);
}

// The next communicator often has the same handle, but another group.
TEST_F(DeleteCallbacks, MayCommunicateWhenAProfilerHidesTheFree) {
  for (int round = 0; round < 50; ++round) {
    set_around_a_collective(round, 1);
    PMPI_Comm_free(&comm);
    MPI_Comm_split(MPI_COMM_WORLD, rank <= round % size ? 0 : 1, -rank, &comm);
  }
  EXPECT_EQ(calls, 50);
}

TEST_F(DeleteCallbacks, MayComeOnlyWithThePendingRequestsEnd) {
  if (is_mvapich()) GTEST_SKIP();
  for (int round = 0; round < 20; ++round) {
    set_around_a_collective(round, 3);
    std::array requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (rank == 0) {
      MPI_Irecv(nullptr, 0, MPI_INT, 0, 0, comm, &requests[0]);
      MPI_Isend(nullptr, 0, MPI_INT, 0, 0, comm, &requests[1]);
    }
    MPI_Comm_free(&comm);
    for (MPI_Request& request : requests) host_wait(request);
    comm = duplicate_world();
  }
  EXPECT_EQ(calls, 60);
}

TEST_F(DeleteCallbacks, MayMakeTheFirstCollectiveOfALivingCommunicator) {
  int plain = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &plain, nullptr);
  MPI_Comm_set_attr(comm, keys[0], &calls);
  if (rank == 0) MPI_Comm_set_attr(comm, plain, nullptr);
  MPI_Comm_delete_attr(comm, keys[0]);
  expect_sum(comm);
  EXPECT_EQ(calls, 1);
  MPI_Comm_free_keyval(&plain);
}

using Callbacks = DropIn;

TEST_F(Callbacks, ACopyCallbackMayMakeTheFirstCollective) {
  const auto copy = [](MPI_Comm old, int, void*, void* in, void* out, int* is_copied) -> int {
    expect_sum(old);
    *static_cast<void**>(out) = in;
    *is_copied = 1;
    return MPI_SUCCESS;
  };
  for (int count = 1; count < 12; ++count, renew()) {
    Ints keys(count);
    for (int& key : keys) {
      MPI_Comm_create_keyval(copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
      MPI_Comm_set_attr(comm, key, &count);
    }
    for (int generation = 0; generation < 2; ++generation) {
      MPI_Comm parent = comm;
      MPI_Comm_dup(parent, &comm);
      MPI_Comm_free(&parent);
    }
    for (int& key : keys) {
      void* value = nullptr;
      int found = 0;
      MPI_Comm_get_attr(comm, key, &value, &found);
      EXPECT_EQ(found, 1) << count;
      MPI_Comm_free_keyval(&key);
    }
  }
}

std::mutex interpreter;

void add_under_lock(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
  const std::scoped_lock lock(interpreter);
  for (int index = 0; index < *count; ++index)
    static_cast<int*>(inout)[index] += static_cast<int*>(in)[index];
}

TEST_F(Callbacks, AnOperatorMayWaitForAThreadThatCommunicates) {
  MPI_Comm other = duplicate_world();
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(add_under_lock, 1, &op);
  for (const int count : {1, 1500, 100'000}) {
    std::atomic<bool> is_held = false;
    const std::jthread holder([&] {
      const std::scoped_lock lock(interpreter);
      is_held = true;
      sleep_ms(100);
      expect_sum(other);
    });
    while (!is_held) std::this_thread::yield();
    Ints values(count, 1);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, op, comm);
    EXPECT_TRUE(values == Ints(count, size));
  }
  MPI_Op_free(&op);
  MPI_Comm_free(&other);
}

std::jmp_buf back;

void throw_code(MPI_Comm* /*comm*/, int* code, ...) { throw int{*code}; }
void jump_back(MPI_Comm* /*comm*/, int* /*code*/, ...) { std::longjmp(back, 1); }
void communicate(MPI_Comm* comm, int* /*code*/, ...) { expect_sum(*comm); }

class ErrorHandlers : public DropIn {
 protected:
  void use(MPI_Comm_errhandler_function* function) const {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
  }

  int call_with_bad_root() { return MPI_Bcast(&value, 1, MPI_INT, size, comm); }

  int value = 0;
};

TEST_F(ErrorHandlers, MayThrow) {
  if (is_mvapich()) GTEST_SKIP();
  use(throw_code);
  EXPECT_THROW(call_with_bad_root(), int);
  expect_sum(comm);
}

TEST_F(ErrorHandlers, MayJump) {
  if (is_mvapich()) GTEST_SKIP();
  use(jump_back);
  if (setjmp(back) == 0) {
    call_with_bad_root();
    ADD_FAILURE() << "the handler was not called";
  }
  EXPECT_FALSE(std::current_exception());
  expect_sum(comm);
}

TEST_F(ErrorHandlers, MayCommunicate) {
  use(communicate);
  EXPECT_EQ(class_of_error(call_with_bad_root()), MPI_ERR_ROOT);
}

}  // namespace
}  // namespace icc::test
