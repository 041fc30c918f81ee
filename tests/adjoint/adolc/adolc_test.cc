// Every call of Adjoinable MPI on ADOL-C's tapes.
#include <unistd.h>

#include <array>
#include <string>

#include "tests/adjoint/adolc/drivers.h"

namespace icc::adjoint::adolc {
namespace {

// ADOL-C names its files after the tag, in the working directory, so each rank needs its own.
class Adolc : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    std::string folder = testing::TempDir() + "adolc_XXXXXX";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    ASSERT_EQ(chdir(folder.c_str()), 0);
    ASSERT_EQ(AMPI_Init_NT(nullptr, nullptr), MPI_SUCCESS);
    ASSERT_EQ(attach(), MPI_SUCCESS);
  }
};

// ---- Point to point

// Passes `count` elements of the type to the right.
void shift(void* from, void* to, int count, MPI_Datatype type) {
  AMPI_Request request;
  AMPI_Irecv(to, count, type, MPI_ANY_SOURCE, MPI_ANY_TAG, AMPI_FROM_SEND, MPI_COMM_WORLD,
             &request);
  AMPI_Send(from, count, type, right_of(me), 5, AMPI_TO_IRECV_WAIT, MPI_COMM_WORLD);
  AMPI_Wait(&request, MPI_STATUS_IGNORE);
}

Actives ring(Actives& data) {
  Actives received(kInputs);
  shift(data.data(), received.data(), kInputs, AMPI_ADOUBLE);
  return received;
}

Values from_left(const Table& data, int rank) { return data[left_of(rank)]; }

TEST_F(Adolc, SendToWildcardIrecv) { check(ring, from_left); }

TEST_F(Adolc, IsendToShortRecvOfFloats) {
  check(
      [](Actives& data) {
        Actives received = data;
        AMPI_Request request;
        AMPI_Isend(data.data(), 2, AMPI_AFLOAT, right_of(me), 1, AMPI_TO_RECV, MPI_COMM_WORLD,
                   &request);
        AMPI_Recv(received.data(), kInputs, AMPI_AFLOAT, MPI_ANY_SOURCE, 1, AMPI_FROM_ISEND_WAIT,
                  MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        AMPI_Wait(&request, MPI_STATUS_IGNORE);
        return received;
      },
      [](const Table& data, int rank) {
        const Values& left = data[left_of(rank)];
        return Values{left[0], left[1], data[rank][2], data[rank][3]};
      });
}

TEST_F(Adolc, WaitallWithAnEmptyMessage) {
  check(
      [](Actives& data) {
        Actives received(kInputs);
        std::array<AMPI_Request, 4> requests{};
        for (const int i : {0, 1}) {
          AMPI_Irecv(received.data(), i * kInputs, AMPI_ADOUBLE, left_of(me), i,
                     AMPI_FROM_ISEND_WAITALL, MPI_COMM_WORLD, &requests[i]);
          AMPI_Isend(data.data(), i * kInputs, AMPI_ADOUBLE, right_of(me), i, AMPI_TO_IRECV_WAITALL,
                     MPI_COMM_WORLD, &requests[2 + i]);
        }
        AMPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
        AMPI_Barrier(MPI_COMM_WORLD);
        return received;
      },
      from_left);
}

TEST_F(Adolc, StructWithPassiveFields) {
  struct Particle {
    adouble position;
    int label = 0;
    adouble speed;
  };
  const Particle sample;
  const auto offset = [&](const void* field) {
    return static_cast<const char*>(field) - reinterpret_cast<const char*>(&sample);
  };
  std::array lengths = {1, 1, 1};
  std::array<MPI_Aint, 3> offsets = {0, offset(&sample.label), offset(&sample.speed)};
  std::array<MPI_Datatype, 3> types = {AMPI_ADOUBLE, MPI_INT, AMPI_ADOUBLE};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  AMPI_Type_create_struct_NT(3, lengths.data(), offsets.data(), types.data(), &type);
  AMPI_Type_commit_NT(&type);
  check(
      [&](Actives& data) {
        std::array<Particle, 2> sent = {{{data[0], me, data[1]}, {data[2], 9, data[3]}}}, got;
        shift(sent.data(), got.data(), 2, type);
        EXPECT_EQ(got[0].label, left_of(me));
        EXPECT_EQ(got[1].label, 9);
        return Actives{got[0].position, got[0].speed, got[1].position, got[1].speed};
      },
      from_left);
  AMPI_Type_free_NT(&type);
}

// ---- Collectives. The root is the last rank.

TEST_F(Adolc, Bcast) {
  check(
      [](Actives& data) {
        AMPI_Bcast(data.data(), kInputs, AMPI_ADOUBLE, ranks - 1, MPI_COMM_WORLD);
        return data;
      },
      [](const Table& data, int) { return data.back(); });
}

// Each rank's share of a whole. Uneven shares lie in reverse order.
struct Shares {
  explicit Shares(bool even) {
    for (int rank = 0; rank < ranks; ++rank) {
      counts.push_back(even ? 2 : 1 + rank % 3);
      starts.push_back(even ? 2 * rank : 3 * (ranks - 1 - rank));
    }
  }
  std::vector<int> counts, starts;
  int whole = 3 * ranks;
};

void check_gather(bool to_all, bool even, bool in_place) {
  SCOPED_TRACE(testing::Message() << "all " << to_all << ", even " << even << ", in place "
                                  << in_place);
  Shares shares(even);
  const int root = ranks - 1, count = shares.counts[me];
  int *counts = shares.counts.data(), *starts = shares.starts.data();
  check(
      [&](Actives& data) {
        Actives whole(shares.whole, data[3]);
        void *from = data.data(), *to = whole.data();
        if (in_place && (to_all || me == root)) {
          std::copy_n(data.begin(), count, whole.begin() + starts[me]);
          from = MPI_IN_PLACE;
        }
        MPI_Datatype type = AMPI_ADOUBLE;
        MPI_Comm comm = MPI_COMM_WORLD;
        if (to_all && even) AMPI_Allgather(from, count, type, to, count, type, comm);
        if (to_all && !even) AMPI_Allgatherv(from, count, type, to, counts, starts, type, comm);
        if (!to_all && even) AMPI_Gather(from, count, type, to, count, type, root, comm);
        if (!to_all && !even) AMPI_Gatherv(from, count, type, to, counts, starts, type, root, comm);
        return whole;
      },
      [&](const Table& data, int rank) {
        Values whole(shares.whole, data[rank][3]);
        for (int r = 0; r < ranks && (to_all || rank == root); ++r) {
          std::copy_n(data[r].begin(), counts[r], whole.begin() + starts[r]);
        }
        return whole;
      });
}

void check_scatter(bool even, bool in_place) {
  SCOPED_TRACE(testing::Message() << "even " << even << ", in place " << in_place);
  Shares shares(even);
  const int root = ranks - 1, count = shares.counts[me];
  check(
      [&](Actives& data) {
        Actives whole(shares.whole);
        for (int i = 0; i < shares.whole; ++i) whole[i] = data[i % kInputs] * (i + 1);
        void* to = data.data();
        if (in_place && me == root) {
          std::copy_n(whole.begin() + shares.starts[me], count, data.begin());
          to = MPI_IN_PLACE;
        }
        MPI_Datatype type = AMPI_ADOUBLE;
        if (even) {
          AMPI_Scatter(whole.data(), count, type, to, count, type, root, MPI_COMM_WORLD);
        } else {
          AMPI_Scatterv(whole.data(), shares.counts.data(), shares.starts.data(), type, to, count,
                        type, root, MPI_COMM_WORLD);
        }
        return data;
      },
      [&](const Table& data, int rank) {
        Values own = data[rank];
        for (int k = 0, i = shares.starts[rank]; k < shares.counts[rank]; ++k, ++i) {
          own[k] = data[root][i % kInputs] * (i + 1);
        }
        return own;
      });
}

TEST_F(Adolc, GathersAndScatters) {
  for (const bool even : {false, true}) {
    for (const bool in_place : {false, true}) {
      check_gather(false, even, in_place);
      check_gather(true, even, in_place);
      check_scatter(even, in_place);
    }
  }
}

void check_reductions(MPI_Op op, double (*combine)(double, double)) {
  for (const bool to_all : {false, true}) {
    for (const bool in_place : {false, true}) {
      SCOPED_TRACE(testing::Message() << "all " << to_all << ", in place " << in_place);
      const int root = ranks - 1;
      check(
          [&](Actives& data) {
            Actives result = data;
            void* const from = in_place && (to_all || me == root) ? MPI_IN_PLACE : data.data();
            if (to_all) {
              AMPI_Allreduce(from, result.data(), kInputs, AMPI_ADOUBLE, op, MPI_COMM_WORLD);
            } else {
              AMPI_Reduce(from, result.data(), kInputs, AMPI_ADOUBLE, op, root, MPI_COMM_WORLD);
            }
            return result;
          },
          [&](const Table& data, int rank) {
            if (!to_all && rank != root) return data[rank];
            Values result = data[0];
            for (int r = 1; r < ranks; ++r) {
              std::ranges::transform(result, data[r], result.begin(), combine);
            }
            return result;
          });
    }
  }
}

TEST_F(Adolc, SumAndProduct) {
  check_reductions(MPI_SUM, [](double a, double b) { return a + b; });
  check_reductions(MPI_PROD, [](double a, double b) { return a * b; });
}

TEST_F(Adolc, MinAndMaxFollowTheWinner) {
  if (ranks > 1) {
    EXPECT_LT(numbers(kTaped)[0][0], numbers(kTaped)[1][0]);
    EXPECT_GT(numbers(kMoved)[0][0], numbers(kMoved)[1][0]);
  }
  check_reductions(MPI_MIN, [](double a, double b) { return std::min(a, b); });
  check_reductions(MPI_MAX, [](double a, double b) { return std::max(a, b); });
}

TEST_F(Adolc, UserOperator) {
  MPI_Op op = MPI_OP_NULL;
  AMPI_Op_create_NT(
      [](void* in, void* inout, int* count, MPI_Datatype*) {  // NOLINT: MPI fixed the signature.
        const auto* a = static_cast<adouble*>(in);
        auto* b = static_cast<adouble*>(inout);
        for (int i = 0; i < *count; ++i) b[i] = a[i] + b[i] + a[i] * b[i];
      },
      0, &op);
  check_reductions(op, [](double a, double b) { return a + b + a * b; });
  AMPI_Op_free_NT(&op);
}

// ---- Windows

TEST_F(Adolc, PutAndGet) {
  check(
      [](Actives& data) {
        Actives exposed = data;
        AMPI_Win win;
        AMPI_Win_create(exposed.data(), kInputs * sizeof(adouble), sizeof(adouble), MPI_INFO_NULL,
                        MPI_COMM_WORLD, &win);
        AMPI_Win_fence(0, win);
        AMPI_Put(data.data(), 2, AMPI_ADOUBLE, right_of(me), 2, 2, AMPI_ADOUBLE, win);
        AMPI_Get(&data[3], 1, AMPI_ADOUBLE, right_of(me), 1, 1, AMPI_ADOUBLE, win);
        AMPI_Win_fence(0, win);
        AMPI_Win_free(&win);
        return Actives{exposed[0], exposed[2], exposed[3], data[3]};
      },
      [](const Table& data, int rank) {
        const Values& left = data[left_of(rank)];
        return Values{data[rank][0], left[0], left[1], data[right_of(rank)][1]};
      });
}

// ---- Tapes

TEST_F(Adolc, TapeInFiles) {
  constexpr int kCopies = 100;
  check(
      [](Actives& data) {
        Actives sent(kCopies, data[1]), received(kCopies);
        shift(sent.data(), received.data(), kCopies, AMPI_ADOUBLE);
        data[1] = received.back();
        return data;
      },
      [](const Table& data, int rank) {
        Values own = data[rank];
        own[1] = data[left_of(rank)][1];
        return own;
      },
      64);
  std::array<size_t, STAT_SIZE> stats{};
  tapestats(kTape, stats.data());
  EXPECT_EQ(stats[LOC_FILE_ACCESS], 1);
}

TEST_F(Adolc, FreeingOneTapeLeavesAnother) {
  Actions other = tape(ring, 1, 4096, kTape + 1);
  const Actions actions = tape(ring, 1);
  other.reset();
  check_gradient({from_left, 1});
}

void expect_reverse_to_fail(const std::string& message) {
  Values result(kInputs);
  double one = 1;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  testing::internal::CaptureStderr();
  EXPECT_LT(fos_reverse(kTape, 1, kInputs, &one, result.data()), 0);
  EXPECT_NE(testing::internal::GetCapturedStderr().find(message), std::string::npos);
  EXPECT_TRUE(std::isnan(result[1]));
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

TEST_F(Adolc, FreedActionsAreAnError) {
  tape(ring, 1).reset();
  expect_reverse_to_fail("actions were freed");
}

TEST_F(Adolc, ReverseAtAnEarlierPointIsAnError) {
  const Actions actions = tape(ring, 1);
  double y = 0;
  function(kTape, 1, kInputs, numbers(kMoved)[me].data(), &y);
  expect_reverse_to_fail("needs keep = 1");
}

TEST_F(Adolc, HigherOrderDriversSayWhyTheyStop) {
  if (ranks > 1) return;
  const Actions actions = tape(ring, 1);
  Matrix x(kInputs, 2), y(1, 2);
  double value = 0;
  const auto sweep = [&] {
    try {
      hos_forward(kTape, 1, kInputs, 2, 0, numbers(kTaped)[0].data(), x.rows.data(), &value,
                  y.rows.data());
    } catch (...) {
      std::terminate();  // As if it had left main.
    }
  };
  EXPECT_DEATH(sweep(), "only first-order drivers");
}

}  // namespace
}  // namespace icc::adjoint::adolc
