// Each call of Adjoinable MPI in a trial's mode: the host's, the recorded one or the tangent one.
#pragma once

#include "tests/adjoint/trial.h"

namespace icc::test {

// For the calls whose parameters are the host's.
#define HOST_OR_AMPI(name, ...) (host() ? MPI_##name(__VA_ARGS__) : AMPI_##name(__VA_ARGS__))
#define IN_ANY_MODE(name, ...) \
  (tangent() ? TLS_AMPI_##name(__VA_ARGS__) : HOST_OR_AMPI(name, __VA_ARGS__))

// A call in each of its three forms.
struct BlockingSend {
  decltype(&MPI_Send) host;
  decltype(&AMPI_Send) recorded;
  decltype(&TLS_AMPI_Send) tangent;
};

inline const BlockingSend kSend = {MPI_Send, AMPI_Send, TLS_AMPI_Send};
inline const BlockingSend kBsend = {MPI_Bsend, AMPI_Bsend, TLS_AMPI_Bsend};
inline const BlockingSend kRsend = {MPI_Rsend, AMPI_Rsend, TLS_AMPI_Rsend};

struct Requests {
  explicit Requests(int count) : host(count), ampi(count) {}
  int size() const { return static_cast<int>(host.size()); }

  std::vector<MPI_Request> host;
  std::vector<AMPI_Request> ampi;
};

struct Window {
  MPI_Win host = MPI_WIN_NULL;
  AMPI_Win ampi = {};
};

struct Blocks {
  std::vector<int> counts, starts;
  int span = 0;
};

class Calls : public Trial {
 public:
  using Trial::Trial;

  MPI_Comm comm = MPI_COMM_WORLD;

  void send(const BlockingSend& form, Place from, int count, int peer, AMPI_PairedWith pairing) {
    ok(host() ? form.host(from.data, count, type(), peer, kTag, comm)
       : tangent()
           ? form.tangent(from.data, from.shadow, count, type(), type(), peer, kTag, pairing, comm)
           : form.recorded(from.data, count, type(), peer, kTag, pairing, comm));
  }

  void recv(Place to, int count, int peer, AMPI_PairedWith pairing) {
    MPI_Status* status = MPI_STATUS_IGNORE;
    ok(host()      ? MPI_Recv(to.data, count, type(), peer, kTag, comm, status)
       : tangent() ? TLS_AMPI_Recv(to.data, to.shadow, count, type(), type(), peer, kTag, pairing,
                                   comm, status)
                   : AMPI_Recv(to.data, count, type(), peer, kTag, pairing, comm, status));
  }

  void isend(Place from, int count, int peer, AMPI_PairedWith pairing, Requests& all, int which) {
    ok(host() ? MPI_Isend(from.data, count, type(), peer, kTag, comm, &all.host[which])
       : tangent()
           ? TLS_AMPI_Isend(from.data, from.shadow, count, type(), type(), peer, kTag, pairing,
                            comm, &all.ampi[which])
           : AMPI_Isend(from.data, count, type(), peer, kTag, pairing, comm, &all.ampi[which]));
  }

  void irecv(Place to, int count, int peer, AMPI_PairedWith pairing, Requests& all, int which) {
    ok(host() ? MPI_Irecv(to.data, count, type(), peer, kTag, comm, &all.host[which])
       : tangent()
           ? TLS_AMPI_Irecv(to.data, to.shadow, count, type(), type(), peer, kTag, pairing, comm,
                            &all.ampi[which])
           : AMPI_Irecv(to.data, count, type(), peer, kTag, pairing, comm, &all.ampi[which]));
  }

  void wait(Requests& all, int which) {
    ok(host() ? MPI_Wait(&all.host[which], MPI_STATUS_IGNORE)
              : (tangent() ? TLS_AMPI_Wait : AMPI_Wait)(&all.ampi[which], MPI_STATUS_IGNORE));
  }

  void waitall(Requests& all) {
    std::vector<MPI_Status> statuses(all.size());
    ok(host() ? MPI_Waitall(all.size(), all.host.data(), statuses.data())
              : (tangent() ? TLS_AMPI_Waitall : AMPI_Waitall)(all.size(), all.ampi.data(),
                                                              MPI_STATUSES_IGNORE));
  }

  void awaitall(Requests& all) {
    if (host()) return;
    ok((tangent() ? TLS_AMPI_Awaitall : AMPI_Awaitall)(all.size(), all.ampi.data(),
                                                       MPI_STATUSES_IGNORE));
  }

  void barrier() { ok(IN_ANY_MODE(Barrier, comm)); }

  void bcast(Place place, int count, int root) {
    ok(tangent() ? TLS_AMPI_Bcast(place.data, place.shadow, count, type(), type(), root, comm)
                 : HOST_OR_AMPI(Bcast, place.data, count, type(), root, comm));
  }

  void reduce(Place from, Place to, int count, MPI_Op op, TLM_userFunctionF* derivative, int root) {
    ok(tangent() ? TLS_AMPI_Reduce(from.data, from.shadow, to.data, to.shadow, count, type(),
                                   type(), op, derivative, root, comm)
                 : HOST_OR_AMPI(Reduce, from.data, to.data, count, type(), op, root, comm));
  }

  void allreduce(Place from, Place to, int count, MPI_Op op, TLM_userFunctionF* derivative) {
    ok(tangent() ? TLS_AMPI_Allreduce(from.data, from.shadow, to.data, to.shadow, count, type(),
                                      type(), op, derivative, comm)
                 : HOST_OR_AMPI(Allreduce, from.data, to.data, count, type(), op, comm));
  }

  void gather(Place from, Place to, int count, int root) {
    ok(tangent()
           ? TLS_AMPI_Gather(from.data, from.shadow, count, type(), type(), to.data, to.shadow,
                             count, type(), type(), root, comm)
           : HOST_OR_AMPI(Gather, from.data, count, type(), to.data, count, type(), root, comm));
  }

  void scatter(Place from, Place to, int count, int root) {
    ok(tangent()
           ? TLS_AMPI_Scatter(from.data, from.shadow, count, type(), type(), to.data, to.shadow,
                              count, type(), type(), root, comm)
           : HOST_OR_AMPI(Scatter, from.data, count, type(), to.data, count, type(), root, comm));
  }

  void allgather(Place from, Place to, int count) {
    ok(tangent() ? TLS_AMPI_Allgather(from.data, from.shadow, count, type(), type(), to.data,
                                      to.shadow, count, type(), type(), comm)
                 : HOST_OR_AMPI(Allgather, from.data, count, type(), to.data, count, type(), comm));
  }

  void gatherv(Place from, int count, Place to, Blocks& blocks, int root) {
    int* counts = blocks.counts.data();
    int* starts = blocks.starts.data();
    ok(tangent() ? TLS_AMPI_Gatherv(from.data, from.shadow, count, type(), type(), to.data,
                                    to.shadow, counts, starts, starts, type(), type(), root, comm)
                 : HOST_OR_AMPI(Gatherv, from.data, count, type(), to.data, counts, starts, type(),
                                root, comm));
  }

  void scatterv(Place from, Blocks& blocks, Place to, int count, int root) {
    int* counts = blocks.counts.data();
    int* starts = blocks.starts.data();
    ok(tangent() ? TLS_AMPI_Scatterv(from.data, from.shadow, counts, starts, starts, type(), type(),
                                     to.data, to.shadow, count, type(), type(), root, comm)
                 : HOST_OR_AMPI(Scatterv, from.data, counts, starts, type(), to.data, count, type(),
                                root, comm));
  }

  void allgatherv(Place from, int count, Place to, Blocks& blocks) {
    int* counts = blocks.counts.data();
    int* starts = blocks.starts.data();
    ok(tangent() ? TLS_AMPI_Allgatherv(from.data, from.shadow, count, type(), type(), to.data,
                                       to.shadow, counts, starts, starts, type(), type(), comm)
                 : HOST_OR_AMPI(Allgatherv, from.data, count, type(), to.data, counts, starts,
                                type(), comm));
  }

  // These replace `comm`.
  void comm_dup() { ok(IN_ANY_MODE(Comm_dup, MPI_COMM_WORLD, &comm)); }
  void comm_split(int color, int key) {
    ok(IN_ANY_MODE(Comm_split, MPI_COMM_WORLD, color, key, &comm));
  }
  void comm_create(MPI_Group group) { ok(IN_ANY_MODE(Comm_create, MPI_COMM_WORLD, group, &comm)); }
  void comm_free() { ok(IN_ANY_MODE(Comm_free, &comm)); }

  void win_create(Place base, int count, Window& window) {
    const MPI_Aint bytes = MPI_Aint{count} * extent();
    ok(host() ? MPI_Win_create(base.data, bytes, extent(), MPI_INFO_NULL, comm, &window.host)
       : tangent()
           ? TLS_AMPI_Win_create(base.data, base.shadow, bytes, extent(), MPI_INFO_NULL, comm,
                                 &window.ampi)
           : AMPI_Win_create(base.data, bytes, extent(), MPI_INFO_NULL, comm, &window.ampi));
  }

  void fence(Window& window) {
    ok(host() ? MPI_Win_fence(0, window.host)
              : (tangent() ? TLS_AMPI_Win_fence : AMPI_Win_fence)(0, window.ampi));
  }

  void win_free(Window& window) {
    ok(host() ? MPI_Win_free(&window.host)
              : (tangent() ? TLS_AMPI_Win_free : AMPI_Win_free)(&window.ampi));
  }

  void put(Place from, int count, int peer, int start, Window& window) {
    ok(host()      ? MPI_Put(from.data, count, type(), peer, start, count, type(), window.host)
       : tangent() ? TLS_AMPI_Put(from.data, from.shadow, count, type(), type(), peer, start, count,
                                  type(), type(), window.ampi)
                   : AMPI_Put(from.data, count, type(), peer, start, count, type(), window.ampi));
  }

  void get(Place to, int count, int peer, int start, Window& window) {
    ok(host()      ? MPI_Get(to.data, count, type(), peer, start, count, type(), window.host)
       : tangent() ? TLS_AMPI_Get(to.data, to.shadow, count, type(), type(), peer, start, count,
                                  type(), type(), window.ampi)
                   : AMPI_Get(to.data, count, type(), peer, start, count, type(), window.ampi));
  }

 private:
  static constexpr int kTag = 7;

  bool host() const { return mode() == Mode::kHost; }
  bool tangent() const { return mode() == Mode::kTangent; }
};

#undef IN_ANY_MODE
#undef HOST_OR_AMPI

}  // namespace icc::test
