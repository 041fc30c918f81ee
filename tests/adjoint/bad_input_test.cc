// Bad input gives its code and a message that names the call and the ranks, and writes nothing.
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <string>

#include "tests/adjoint/fixture.h"

namespace icc::test {
namespace {

class BadInput : public AdjointTest {
 protected:
  BadInput() { MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN); }

  ~BadInput() override {
    EXPECT_EQ(x.values(), (Values{1, 2}));
    EXPECT_EQ(y.values(), (Values{3, 4}));
    // No message has been left behind, and the communicator still works.
    MPI_Barrier(world);
    int found = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &found, MPI_STATUS_IGNORE);
    EXPECT_EQ(found, 0);
    Double sum = 1;
    ok(AMPI_Allreduce(MPI_IN_PLACE, &sum, 1, AMPI_ADOUBLE, MPI_SUM, world));
    EXPECT_EQ(sum.value(), size);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
  }

  static bool verifying() { return std::getenv("ICC_VERIFY") != nullptr; }

  void expect_error(int code, const std::string& name, const std::function<int()>& call,
                    int peer = -1) const {
    testing::internal::CaptureStderr();
    const int returned = call();
    const std::string message = testing::internal::GetCapturedStderr();
    EXPECT_EQ(returned, code) << name << " said: " << message;
    const std::string opening = "icc: " + name + " on rank " + std::to_string(rank) + ": ";
    EXPECT_EQ(message.substr(0, opening.size()), opening);
    if (peer < 0) return;
    EXPECT_NE(message.find("rank " + std::to_string(peer), opening.size()), std::string::npos)
        << "rank " << peer << " is not in: " << message;
  }

  // Sends to the next rank, and expects the previous rank's message to be refused.
  void expect_refusal(int code, void* from, MPI_Datatype sent, void* to, MPI_Datatype received,
                      int room, AMPI_PairedWith pairing = AMPI_FROM_ISEND_WAIT) {
    AMPI_Request request;
    ok(AMPI_Isend(from, 2, sent, next, 0, AMPI_TO_RECV, world, &request));
    const auto receive = [&] {
      return AMPI_Recv(to, room, received, previous, 0, pairing, world, MPI_STATUS_IGNORE);
    };
    expect_error(code, "AMPI_Recv", receive, previous);
    ok(AMPI_Wait(&request, MPI_STATUS_IGNORE));
  }

  Tape tape;
  Variables x{tape, {1, 2}}, y{tape, {3, 4}};
};

#define EXPECT_ERROR(code, name, ...) expect_error(code, #name, [&] { return name(__VA_ARGS__); })
#define EXPECT_ERROR_WITH(peer, code, name, ...) \
  expect_error(                                  \
      code, #name, [&] { return name(__VA_ARGS__); }, peer)

TEST_F(BadInput, WrongPairing) {
  AMPI_Request request;
  for (MPI_Datatype type : {AMPI_ADOUBLE, MPI_DOUBLE}) {
    for (const auto from : {AMPI_FROM_SEND, AMPI_FROM_ISEND_WAIT, AMPI_FROM_ISEND_WAITALL,
                            AMPI_FROM_BSEND, AMPI_FROM_RSEND}) {
      EXPECT_ERROR_WITH(next, MPI_ERR_ARG, AMPI_Send, x.data(), 1, type, next, 0, from, world);
      EXPECT_ERROR_WITH(next, MPI_ERR_ARG, AMPI_Isend, x.data(), 1, type, next, 0, from, world,
                        &request);
    }
    for (const auto to : {AMPI_FROM_SEND, AMPI_TO_IRECV_WAITALL}) {
      EXPECT_ERROR_WITH(next, MPI_ERR_ARG, AMPI_Bsend, x.data(), 1, type, next, 0, to, world);
      EXPECT_ERROR_WITH(next, MPI_ERR_ARG, AMPI_Rsend, x.data(), 1, type, next, 0, to, world);
    }
    for (const auto to : {AMPI_TO_RECV, AMPI_TO_IRECV_WAIT, AMPI_TO_IRECV_WAITALL}) {
      EXPECT_ERROR_WITH(previous, MPI_ERR_ARG, AMPI_Recv, y.data(), 1, type, previous, 0, to, world,
                        MPI_STATUS_IGNORE);
      EXPECT_ERROR_WITH(previous, MPI_ERR_ARG, AMPI_Irecv, y.data(), 1, type, previous, 0, to,
                        world, &request);
    }
  }
  EXPECT_ERROR_WITH(next, MPI_ERR_ARG, TLS_AMPI_Send, x.data(), y.data(), 1, MPI_DOUBLE, MPI_DOUBLE,
                    next, 0, AMPI_FROM_SEND, world);
  tape.reverse();
}

TEST_F(BadInput, PairingThatTheSenderBeliesUnderVerification) {
  if (!verifying()) return;
  expect_refusal(MPI_ERR_ARG, x.data(), AMPI_ADOUBLE, y.data(), AMPI_ADOUBLE, 2, AMPI_FROM_BSEND);
}

TEST_F(BadInput, PassiveDataAtAnActiveReceive) {
  Values plain = {8, 9};
  expect_refusal(MPI_ERR_TYPE, plain.data(), MPI_DOUBLE, y.data(), AMPI_ADOUBLE, 2);
}

TEST_F(BadInput, ActiveDataAtAPassiveReceiveUnderVerification) {
  if (!verifying()) return;
  for (const int room : {2, 100}) {
    Values plain(room, 8);
    expect_refusal(MPI_ERR_TYPE, x.data(), AMPI_ADOUBLE, plain.data(), MPI_DOUBLE, room);
    EXPECT_EQ(plain, Values(room, 8));
  }
}

TEST_F(BadInput, CollectiveOfMixedActivityUnderVerification) {
  if (!verifying() || size == 1) return;
  Values plain = {8, 9};
  EXPECT_ERROR(MPI_ERR_TYPE, AMPI_Bcast, rank == 0 ? static_cast<void*>(x.data()) : plain.data(), 2,
               rank == 0 ? AMPI_ADOUBLE : MPI_DOUBLE, 0, world);
  EXPECT_EQ(plain, (Values{8, 9}));
}

TEST_F(BadInput, MessageLongerThanItsReceive) {
  AMPI_Request request;
  ok(AMPI_Isend(x.data(), 2, AMPI_ADOUBLE, next, 0, AMPI_TO_RECV, world, &request));
  // The host finds this one, and has its own code and message for it.
  const int code = AMPI_Recv(y.data(), 1, AMPI_ADOUBLE, previous, 0, AMPI_FROM_ISEND_WAIT, world,
                             MPI_STATUS_IGNORE);
  int error_class = MPI_SUCCESS;
  MPI_Error_class(code, &error_class);
  EXPECT_EQ(error_class, MPI_ERR_TRUNCATE);
  ok(AMPI_Wait(&request, MPI_STATUS_IGNORE));
}

TEST_F(BadInput, UnknownRequest) {
  Double copy;
  AMPI_Request request;
  ok(AMPI_Irecv(&copy, 1, AMPI_ADOUBLE, previous, 0, AMPI_FROM_SEND, world, &request));
  AMPI_Request stale = request;
  ok(AMPI_Send(x.data(), 1, AMPI_ADOUBLE, next, 0, AMPI_TO_IRECV_WAIT, world));
  ok(AMPI_Wait(&request, MPI_STATUS_IGNORE));
  copy = 5;
  EXPECT_ERROR(MPI_ERR_REQUEST, AMPI_Wait, &stale, MPI_STATUS_IGNORE);
  EXPECT_ERROR(MPI_ERR_REQUEST, AMPI_Waitall, 1, &stale, MPI_STATUSES_IGNORE);
  EXPECT_ERROR(MPI_ERR_REQUEST, TLS_AMPI_Wait, &stale, MPI_STATUS_IGNORE);
  EXPECT_EQ(copy.value(), 5);
}

TEST_F(BadInput, RequestNeverWaitedFor) {
  Double copy;
  AMPI_Request request;
  ok(AMPI_Isend(x.data(), 1, AMPI_ADOUBLE, next, 0, AMPI_TO_RECV, world, &request));
  ok(AMPI_Recv(&copy, 1, AMPI_ADOUBLE, previous, 0, AMPI_FROM_ISEND_WAIT, world,
               MPI_STATUS_IGNORE));
  EXPECT_ERROR_WITH(next, MPI_ERR_PENDING, AMPI_Finalize, nullptr, nullptr);

  tape.adjoint(copy) = 5;
  testing::internal::CaptureStderr();
  EXPECT_THROW(tape.reverse(), std::runtime_error);
  const std::string message = testing::internal::GetCapturedStderr();
  for (const std::string& part : {std::string("AMPI_Isend"), "on rank " + std::to_string(rank),
                                  "with rank " + std::to_string(next)}) {
    EXPECT_NE(message.find(part), std::string::npos) << part << " is not in: " << message;
  }
  EXPECT_EQ(tape.adjoint(copy), 5);

  // The sweep that failed has sent nothing that the next could mistake for its own.
  ok(AMPI_Wait(&request, MPI_STATUS_IGNORE));
  tape.adjoint(copy) = 7;
  tape.reverse();
  EXPECT_EQ(x.gradient(), (Values{7, 0}));
}

TEST_F(BadInput, UnknownWindowOrAccessBeyondIt) {
  AMPI_Win window;
  ok(AMPI_Win_create(y.data(), 2 * sizeof(Double), sizeof(Double), MPI_INFO_NULL, world, &window));
  ok(AMPI_Win_fence(0, window));
  for (const MPI_Aint start : {1, 2}) {
    EXPECT_ERROR_WITH(next, MPI_ERR_RMA_RANGE, AMPI_Put, x.data(), 2, AMPI_ADOUBLE, next, start, 2,
                      AMPI_ADOUBLE, window);
  }
  EXPECT_ERROR(MPI_ERR_RANK, AMPI_Get, x.data(), 1, AMPI_ADOUBLE, size, 0, 1, AMPI_ADOUBLE, window);
  ok(AMPI_Win_fence(0, window));
  const AMPI_Win stale = window;
  ok(AMPI_Win_free(&window));

  for (AMPI_Win unknown : {stale, AMPI_Win{}}) {
    EXPECT_ERROR(MPI_ERR_WIN, AMPI_Put, x.data(), 1, AMPI_ADOUBLE, next, 0, 1, AMPI_ADOUBLE,
                 unknown);
    EXPECT_ERROR(MPI_ERR_WIN, AMPI_Get, x.data(), 1, AMPI_ADOUBLE, next, 0, 1, AMPI_ADOUBLE,
                 unknown);
    EXPECT_ERROR(MPI_ERR_WIN, AMPI_Win_fence, 0, unknown);
    EXPECT_ERROR(MPI_ERR_WIN, AMPI_Win_free, &unknown);
  }
}

TEST_F(BadInput, CountRootOrBuffer) {
  EXPECT_ERROR(MPI_ERR_COUNT, AMPI_Send, x.data(), -1, AMPI_ADOUBLE, next, 0, AMPI_TO_RECV, world);
  EXPECT_ERROR(MPI_ERR_BUFFER, AMPI_Send, nullptr, 1, AMPI_ADOUBLE, next, 0, AMPI_TO_RECV, world);
  EXPECT_ERROR(MPI_ERR_COUNT, AMPI_Allreduce, x.data(), y.data(), -1, AMPI_ADOUBLE, MPI_SUM, world);
  EXPECT_ERROR(MPI_ERR_COMM, AMPI_Bcast, x.data(), 1, AMPI_ADOUBLE, 0, MPI_COMM_NULL);
  for (const int root : {-7, size}) {
    EXPECT_ERROR(MPI_ERR_ROOT, AMPI_Bcast, x.data(), 2, AMPI_ADOUBLE, root, world);
    EXPECT_ERROR(MPI_ERR_ROOT, AMPI_Reduce, x.data(), y.data(), 2, AMPI_ADOUBLE, MPI_SUM, root,
                 world);
  }
  tape.reverse();
}

TEST_F(BadInput, OperatorWithoutADerivative) {
  MPI_Op unregistered = MPI_OP_NULL;
  MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 1, &unregistered);
  for (MPI_Op op : {MPI_BAND, unregistered}) {
    EXPECT_ERROR(MPI_ERR_OP, AMPI_Allreduce, x.data(), y.data(), 2, AMPI_ADOUBLE, op, world);
  }
  MPI_Op_free(&unregistered);
}

}  // namespace
}  // namespace icc::test
