// The collectives that only move data, in reverse and tangent mode.
#include <utility>

#include "ampi/ampi.h"
#include "icc/adjoint/action.h"
#include "icc/adjoint/collective_arguments.h"
#include "icc/adjoint/session.h"

namespace icc::ampi {
namespace {

void move_buffers(const std::shared_ptr<CommState>& state, Movement movement,
                  const Buffers& buffers, bool are_plain) {
  const auto [in, out] = sides_of(*state, movement, buffers, are_plain);
  move_data(state, movement.code, {movement.kind, movement.root}, in, out);
}

int move_values(const char* function, MPI_Comm comm, Movement movement, const Buffers& values) {
  if (is_left_to_host(comm)) return move_on_host(comm, movement, values);
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    move_buffers(state, movement, values, false);
  });
}

int move_tangents(const char* function, MPI_Comm comm, Movement movement, const Buffers& values,
                  Buffers tangents) {
  if (values.own.buffer == MPI_IN_PLACE) tangents.own.buffer = MPI_IN_PLACE;
  return collective(function, comm, [&](const std::shared_ptr<CommState>& state) {
    move_buffers(state, movement, values, true);
    move_buffers(state, movement, tangents, true);
  });
}

class BarrierAction : public Action {
 public:
  explicit BarrierAction(std::shared_ptr<CommState> state)
      : Action(AMPI_BARRIER), state_(std::move(state)) {}

  void reverse(int /*width*/, const double* /*outputs*/, double* /*inputs*/) override { meet(); }
  void tangent(int /*width*/, const double* /*inputs*/, double* /*outputs*/) override { meet(); }

 private:
  void meet() {
    state_->run([&] { state_->comm().barrier(); });
  }

  std::shared_ptr<CommState> state_;
};

}  // namespace
}  // namespace icc::ampi

using namespace icc::ampi;

int AMPI_Barrier(MPI_Comm comm) {
  if (is_left_to_host(comm)) return MPI_Barrier(comm);
  return collective(__func__, comm, [](const std::shared_ptr<CommState>& state) {
    state->verify_activity(is_recording());
    state->comm().barrier();
    if (is_recording()) record(std::make_unique<BarrierAction>(state));
  });
}

int TLS_AMPI_Barrier(MPI_Comm comm) {
  return collective(__func__, comm,
                    [](const std::shared_ptr<CommState>& state) { state->comm().barrier(); });
}

int AMPI_Bcast(void* buf, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_BCAST, Collective::bcast, root},
                     {{buf, count, datatype}, {}});
}

int TLS_AMPI_Bcast(void* buf, void* shadowbuf, int count, MPI_Datatype datatype,
                   MPI_Datatype shadowdatatype, int root, MPI_Comm comm) {
  return move_tangents(__func__, comm, {AMPI_BCAST, Collective::bcast, root},
                       {{buf, count, datatype}, {}}, {{shadowbuf, count, shadowdatatype}, {}});
}

int AMPI_Gather(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int recvcnt,
                MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_GATHER, Collective::gather, root},
                     {{sendbuf, sendcnt, sendtype}, {recvbuf, recvcnt, recvtype}});
}

int TLS_AMPI_Gather(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                    MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf, int recvcnt,
                    MPI_Datatype recvtype, MPI_Datatype shadowrecvtype, int root, MPI_Comm comm) {
  return move_tangents(
      __func__, comm, {AMPI_GATHER, Collective::gather, root},
      {{sendbuf, sendcnt, sendtype}, {recvbuf, recvcnt, recvtype}},
      {{shadowsendbuf, sendcnt, shadowsendtype}, {shadowrecvbuf, recvcnt, shadowrecvtype}});
}

int AMPI_Scatter(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int recvcnt,
                 MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_SCATTER, Collective::scatter, root},
                     {{recvbuf, recvcnt, recvtype}, {sendbuf, sendcnt, sendtype}});
}

int TLS_AMPI_Scatter(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                     MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf, int recvcnt,
                     MPI_Datatype recvtype, MPI_Datatype shadowrecvtype, int root, MPI_Comm comm) {
  return move_tangents(
      __func__, comm, {AMPI_SCATTER, Collective::scatter, root},
      {{recvbuf, recvcnt, recvtype}, {sendbuf, sendcnt, sendtype}},
      {{shadowrecvbuf, recvcnt, shadowrecvtype}, {shadowsendbuf, sendcnt, shadowsendtype}});
}

int AMPI_Allgather(void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                   int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_ALLGATHER, Collective::allgather},
                     {{sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

int TLS_AMPI_Allgather(void* sendbuf, void* shadowsendbuf, int sendcount, MPI_Datatype sendtype,
                       MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf,
                       int recvcount, MPI_Datatype recvtype, MPI_Datatype shadowrecvtype,
                       MPI_Comm comm) {
  return move_tangents(
      __func__, comm, {AMPI_ALLGATHER, Collective::allgather},
      {{sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}},
      {{shadowsendbuf, sendcount, shadowsendtype}, {shadowrecvbuf, recvcount, shadowrecvtype}});
}

int AMPI_Gatherv(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int* recvcnts,
                 int* displs, MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_GATHERV, Collective::gatherv, root},
                     {{sendbuf, sendcnt, sendtype}, {recvbuf, 0, recvtype}, recvcnts, displs});
}

int TLS_AMPI_Gatherv(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                     MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf, int* recvcnts,
                     int* displs, int* shadowdispls, MPI_Datatype recvtype,
                     MPI_Datatype shadowrecvtype, int root, MPI_Comm comm) {
  return move_tangents(__func__, comm, {AMPI_GATHERV, Collective::gatherv, root},
                       {{sendbuf, sendcnt, sendtype}, {recvbuf, 0, recvtype}, recvcnts, displs},
                       {{shadowsendbuf, sendcnt, shadowsendtype},
                        {shadowrecvbuf, 0, shadowrecvtype},
                        recvcnts,
                        shadowdispls});
}

int AMPI_Scatterv(void* sendbuf, int* sendcnts, int* displs, MPI_Datatype sendtype, void* recvbuf,
                  int recvcnt, MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_SCATTERV, Collective::scatterv, root},
                     {{recvbuf, recvcnt, recvtype}, {sendbuf, 0, sendtype}, sendcnts, displs});
}

int TLS_AMPI_Scatterv(void* sendbuf, void* shadowsendbuf, int* sendcnts, int* displs,
                      int* shadowdispls, MPI_Datatype sendtype, MPI_Datatype shadowsendtype,
                      void* recvbuf, void* shadowrecvbuf, int recvcnt, MPI_Datatype recvtype,
                      MPI_Datatype shadowrecvtype, int root, MPI_Comm comm) {
  return move_tangents(__func__, comm, {AMPI_SCATTERV, Collective::scatterv, root},
                       {{recvbuf, recvcnt, recvtype}, {sendbuf, 0, sendtype}, sendcnts, displs},
                       {{shadowrecvbuf, recvcnt, shadowrecvtype},
                        {shadowsendbuf, 0, shadowsendtype},
                        sendcnts,
                        shadowdispls});
}

int AMPI_Allgatherv(void* sendbuf, int sendcnt, MPI_Datatype sendtype, void* recvbuf, int* recvcnts,
                    int* displs, MPI_Datatype recvtype, MPI_Comm comm) {
  return move_values(__func__, comm, {AMPI_ALLGATHERV, Collective::allgatherv},
                     {{sendbuf, sendcnt, sendtype}, {recvbuf, 0, recvtype}, recvcnts, displs});
}

int TLS_AMPI_Allgatherv(void* sendbuf, void* shadowsendbuf, int sendcnt, MPI_Datatype sendtype,
                        MPI_Datatype shadowsendtype, void* recvbuf, void* shadowrecvbuf,
                        int* recvcnts, int* displs, int* shadowdispls, MPI_Datatype recvtype,
                        MPI_Datatype shadowrecvtype, MPI_Comm comm) {
  return move_tangents(__func__, comm, {AMPI_ALLGATHERV, Collective::allgatherv},
                       {{sendbuf, sendcnt, sendtype}, {recvbuf, 0, recvtype}, recvcnts, displs},
                       {{shadowsendbuf, sendcnt, shadowsendtype},
                        {shadowrecvbuf, 0, shadowrecvtype},
                        recvcnts,
                        shadowdispls});
}
