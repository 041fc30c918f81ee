// Every call against the host's values, finite differences and the dot-product identity.
#include "tests/adjoint/derivatives.h"

namespace icc::test {
namespace {

class EveryCall : public AdjointTest {
 protected:
  static void check(const Program& program) {
    for (const std::string& fields : {kDouble, kFloat, kNested}) {
      Derivatives::check(program, fields);
    }
  }

  // Runs the call with every root, in place and not. `in_place` is true on the root alone.
  void check_rooted(const std::function<void(Calls&, int root, bool in_place)>& call) const {
    check([&](Calls& calls) {
      for (int root = 0; root < size; ++root) {
        call(calls, root, false);
        call(calls, root, rank == root);
      }
    });
  }

  // Uneven and empty blocks, in falling order, with gaps.
  Blocks uneven(int shift) const {
    Blocks blocks = {std::vector<int>(size), std::vector<int>(size), 1};
    for (int owner = last; owner >= 0; --owner) {
      blocks.counts[owner] = (owner + shift + 2) % 3;
      blocks.starts[owner] = blocks.span;
      blocks.span += blocks.counts[owner] + owner % 2;
    }
    return blocks;
  }

  // A receive has room for one element more than it gets. A null `form` is Isend.
  void check_ring(const BlockingSend* form, AMPI_PairedWith from, AMPI_PairedWith to) const {
    SCOPED_TRACE(testing::Message() << "pairings " << from << " and " << to);
    // A blocking receive is ready only once it has begun, and blocks a send to oneself.
    if (to == AMPI_TO_RECV && (form == &kRsend || (form == &kSend && size == 1))) return;
    check([&](Calls& calls) {
      const Place out = calls.buffer(2), in = calls.buffer(3);
      Requests sends(1), receives(1);
      if (to == AMPI_TO_IRECV_WAITALL) calls.awaitall(receives);
      if (from == AMPI_FROM_ISEND_WAITALL) calls.awaitall(sends);

      const bool receives_first = to == AMPI_TO_RECV && form == &kSend && rank == last;
      if (receives_first) calls.recv(in, 3, previous, from);
      if (to != AMPI_TO_RECV) calls.irecv(in, 3, previous, from, receives, 0);
      if (form == &kRsend) calls.barrier();
      if (form != nullptr) calls.send(*form, out, 2, next, to);
      if (form == nullptr) calls.isend(out, 2, next, to, sends, 0);
      if (to == AMPI_TO_RECV && !receives_first) calls.recv(in, 3, previous, from);

      if (to == AMPI_TO_IRECV_WAIT) calls.wait(receives, 0);
      if (to == AMPI_TO_IRECV_WAITALL) calls.waitall(receives);
      if (from == AMPI_FROM_ISEND_WAIT) calls.wait(sends, 0);
      if (from == AMPI_FROM_ISEND_WAITALL) calls.waitall(sends);
    });
  }

  void reduce_everywhere(Calls& calls, MPI_Op op, TLM_userFunctionF* derivative) const {
    for (const bool in_place : {false, true}) {
      for (int root = 0; root < size; ++root) {
        const Place from = calls.buffer(2), to = calls.buffer(2);
        calls.reduce(in_place && rank == root ? kInPlace : from, rank == root ? to : Place{}, 2, op,
                     derivative, root);
      }
      const Place from = calls.buffer(3), to = calls.buffer(3);
      calls.allreduce(in_place ? kInPlace : from, to, 3, op, derivative);
    }
  }

  void check_predefined(MPI_Op op) const {
    for (const std::string& fields : {kDouble, kFloat}) {
      Derivatives::check([&](Calls& calls) { reduce_everywhere(calls, op, nullptr); }, fields,
                         op == MPI_SUM || op == MPI_PROD);
    }
  }

  // Each field of the commutative operator is a + b + ab/4. The other composes affine maps, whose
  // slope is the first active field. Both add the passive fields.
  static void combine(Place in, Place inout, int count) {
    const Trial& trial = *reducing;
    const size_t width = trial.fields().size();
    for (size_t start = 0; start < count * width; start += width) {
      const size_t slope_at = start + trial.fields().find_first_of("df");
      for (size_t i = start; i < start + width; ++i) {
        if (trial.field(i) == 'g') continue;
        const Number a = trial.load(in, i), b = trial.load(inout, i);
        if (trial.field(i) == 'p' || trial.field(i) == 'i') {
          trial.store(inout, i, a + b);
        } else if (commuting) {
          trial.store(inout, i, a + b + a * b * Number{0.25});
        } else {
          trial.store(inout, i, i == slope_at ? a * b : trial.load(in, slope_at) * b + a);
        }
      }
    }
  }

  void check_user_operator(bool commutes, const std::string& fields) const {
    const auto function = [](void* in, void* inout, int* count, MPI_Datatype*) {
      combine({in}, {inout}, *count);
    };
    const auto derivative = [](void* in, void* in_shadow, void* inout, void* inout_shadow,
                               int* count, MPI_Datatype*, MPI_Datatype*) {
      combine({in, in_shadow}, {inout, inout_shadow}, *count);
    };
    const auto program = [&](Calls& calls) {
      reducing = &calls;
      commuting = commutes;
      MPI_Op op = MPI_OP_NULL;
      ok(AMPI_Op_create_NT(function, commutes, &op));
      reduce_everywhere(calls, op, derivative);
      ok(AMPI_Op_free_NT(&op));
    };
    Derivatives::check(program, fields, true);
  }

  // Messages and collectives on a new communicator, which is gone before the sweep.
  static void use_and_free(Calls& calls) {
    const Place out = calls.buffer(2), in = calls.buffer(2);
    if (calls.comm == MPI_COMM_NULL) return;
    int place = 0, members = 0;
    MPI_Comm_rank(calls.comm, &place);
    MPI_Comm_size(calls.comm, &members);
    Requests requests(1);
    calls.irecv(in, 2, MPI_ANY_SOURCE, AMPI_FROM_SEND, requests, 0);
    calls.send(kSend, out, 2, (place + 1) % members, AMPI_TO_IRECV_WAIT);
    calls.wait(requests, 0);
    calls.allgather(in, calls.buffer(2 * members), 2);
    calls.bcast(in, 1, members - 1);
    calls.barrier();
    calls.comm_free();
    EXPECT_EQ(calls.comm, MPI_COMM_NULL);
  }

 private:
  // MPI gives an operator no context.
  static inline const Trial* reducing = nullptr;
  static inline bool commuting = false;
};

TEST_F(EveryCall, Send) {
  for (const auto to : {AMPI_TO_RECV, AMPI_TO_IRECV_WAIT, AMPI_TO_IRECV_WAITALL}) {
    check_ring(&kSend, AMPI_FROM_SEND, to);
  }
}

TEST_F(EveryCall, Bsend) {
  std::vector<char> space(1 << 16);
  ok(AMPI_Buffer_attach(space.data(), static_cast<int>(space.size())));
  check_ring(&kBsend, AMPI_FROM_BSEND, AMPI_TO_RECV);
  check_ring(&kBsend, AMPI_FROM_BSEND, AMPI_TO_IRECV_WAIT);
  void* address = nullptr;
  int bytes = 0;
  ok(AMPI_Buffer_detach(&address, &bytes));
}

TEST_F(EveryCall, Rsend) { check_ring(&kRsend, AMPI_FROM_RSEND, AMPI_TO_IRECV_WAIT); }

TEST_F(EveryCall, Isend) {
  for (const auto from : {AMPI_FROM_ISEND_WAIT, AMPI_FROM_ISEND_WAITALL}) {
    for (const auto to : {AMPI_TO_RECV, AMPI_TO_IRECV_WAIT, AMPI_TO_IRECV_WAITALL}) {
      check_ring(nullptr, from, to);
    }
  }
}

TEST_F(EveryCall, WaitallOnSendsAndReceivesWithEveryRank) {
  check([&](Calls& calls) {
    const Place out = calls.buffer(2), in = calls.buffer(2 * size);
    Requests requests(2 * size);
    calls.awaitall(requests);
    for (int peer = 0; peer < size; ++peer) {
      calls.isend(out, (rank + peer + 1) % 3, peer, AMPI_TO_IRECV_WAITALL, requests, 2 * peer);
      calls.irecv(calls.at(in, 2 * peer), 2, peer, AMPI_FROM_ISEND_WAITALL, requests, 2 * peer + 1);
    }
    calls.barrier();
    calls.waitall(requests);
  });
}

TEST_F(EveryCall, Bcast) {
  check([&](Calls& calls) {
    const Place place = calls.buffer(3);
    for (int root = 0; root < size; ++root) calls.bcast(calls.buffer(2), 2, root);
    calls.bcast(place, 2, last);
    calls.bcast(calls.at(place, 1), 2, 0);
  });
}

TEST_F(EveryCall, Gather) {
  check_rooted([&](Calls& calls, int root, bool in_place) {
    const Place from = calls.buffer(2), to = rank == root ? calls.buffer(2 * size) : Place{};
    calls.gather(in_place ? kInPlace : from, to, 2, root);
  });
}

TEST_F(EveryCall, Scatter) {
  check_rooted([&](Calls& calls, int root, bool in_place) {
    const Place to = calls.buffer(2), from = rank == root ? calls.buffer(2 * size) : Place{};
    calls.scatter(from, in_place ? kInPlace : to, 2, root);
  });
}

TEST_F(EveryCall, Gatherv) {
  check_rooted([&](Calls& calls, int root, bool in_place) {
    Blocks blocks = uneven(root), none;
    const Place from = calls.buffer(2), to = rank == root ? calls.buffer(blocks.span) : Place{};
    calls.gatherv(in_place ? kInPlace : from, blocks.counts[rank], to, rank == root ? blocks : none,
                  root);
  });
}

TEST_F(EveryCall, Scatterv) {
  check_rooted([&](Calls& calls, int root, bool in_place) {
    Blocks blocks = uneven(root), none;
    const Place to = calls.buffer(2), from = rank == root ? calls.buffer(blocks.span) : Place{};
    calls.scatterv(from, rank == root ? blocks : none, in_place ? kInPlace : to,
                   blocks.counts[rank], root);
  });
}

TEST_F(EveryCall, Allgather) {
  check([&](Calls& calls) {
    for (const Place from : {calls.buffer(2), kInPlace}) {
      calls.allgather(from, calls.buffer(2 * size), 2);
    }
  });
}

TEST_F(EveryCall, Allgatherv) {
  check([&](Calls& calls) {
    for (int shift = 0; shift < 3; ++shift) {
      Blocks blocks = uneven(shift);
      // MPICH 4.0 ignores the displacement of a lone rank.
      if (size == 1) blocks.starts[0] = 0;
      for (const Place from : {calls.buffer(2), kInPlace}) {
        calls.allgatherv(from, blocks.counts[rank], calls.buffer(blocks.span), blocks);
      }
    }
  });
}

TEST_F(EveryCall, CollectivesOfNothing) {
  check([&](Calls& calls) {
    const Place from = calls.buffer(1), to = calls.buffer(1);
    calls.bcast(to, 0, last);
    calls.gather(from, to, 0, last);
    calls.scatter(from, to, 0, last);
    calls.allgather(from, to, 0);
    if (calls.fields() == kNested) return;
    calls.reduce(from, to, 0, MPI_PROD, nullptr, last);
    calls.allreduce(from, to, 0, MPI_MAX, nullptr);
  });
}

TEST_F(EveryCall, Sum) { check_predefined(MPI_SUM); }
TEST_F(EveryCall, Product) { check_predefined(MPI_PROD); }
TEST_F(EveryCall, Minimum) { check_predefined(MPI_MIN); }
TEST_F(EveryCall, Maximum) { check_predefined(MPI_MAX); }

TEST_F(EveryCall, CommutativeUserOperator) {
  for (const std::string& fields : {kDouble, kFloat, kNested}) check_user_operator(true, fields);
}

TEST_F(EveryCall, NoncommutativeUserOperator) {
  for (const std::string& fields : {kPair, kNested}) check_user_operator(false, fields);
}

TEST_F(EveryCall, CommDup) {
  check([](Calls& calls) {
    calls.comm_dup();
    use_and_free(calls);
  });
}

TEST_F(EveryCall, CommSplit) {
  check([&](Calls& calls) {
    calls.comm_split(rank == 3 ? MPI_UNDEFINED : rank % 2, -rank);
    use_and_free(calls);
  });
}

TEST_F(EveryCall, CommCreate) {
  std::vector<int> members = {last};
  for (int member = 1; member < last; ++member) members.push_back(member);
  MPI_Group everyone = MPI_GROUP_NULL, group = MPI_GROUP_NULL;
  MPI_Comm_group(world, &everyone);
  MPI_Group_incl(everyone, static_cast<int>(members.size()), members.data(), &group);
  check([&](Calls& calls) {
    calls.comm_create(group);
    use_and_free(calls);
  });
  MPI_Group_free(&group);
  MPI_Group_free(&everyone);
}

TEST_F(EveryCall, PutGetAndFence) {
  check([&](Calls& calls) {
    const int count = 4 + rank;
    const Place base = calls.buffer(count), out = calls.buffer(2), in = calls.buffer(3);
    Window window;
    calls.win_create(base, count, window);
    calls.fence(window);
    calls.put(out, 2, next, 2, window);
    calls.get(in, 2, 0, 0, window);
    calls.get(calls.at(in, 2), 1, previous, 1, window);
    calls.fence(window);

    // Local work on the window, then an epoch that passes on what the first one brought.
    calls.observe(base, count);
    calls.observe(in, 3);
    const size_t field = calls.fields().find_first_of("df");
    calls.store(calls.at(base, 3), field, calls.load(base, field) * Number{2});
    calls.fence(window);
    calls.get(out, 2, next, 2, window);
    calls.put(in, 1, previous, 0, window);
    calls.put(in, 0, next, 1, window);
    calls.fence(window);
    calls.win_free(window);
  });
}

}  // namespace
}  // namespace icc::test
