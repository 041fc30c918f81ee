// The _NT calls that register types and operators, and a gradient in the Fortran-compatible
// variant.
#define AMPI_FORTRANCOMPATIBLE
#include <ampi/tape.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstring>

#include "tests/support/host.h"

namespace icc::test {
namespace {

using adjoint::Double;
using adjoint::Float;

class Registered : public testing::Test {
 protected:
  Registered() { AMPI_Init_NT(nullptr, nullptr); }
};

struct Particle {
  int kind;
  Double position[2];
  Float mass;
};

struct [[gnu::packed]] PackedParticle {
  int kind;
  double position[2];
  float mass;
};

MPI_Datatype make_particle_type() {
  int lengths[] = {1, 2, 1};
  MPI_Aint offsets[] = {0, offsetof(Particle, position), offsetof(Particle, mass)};
  MPI_Datatype types[] = {MPI_INT, AMPI_ADOUBLE, AMPI_AREAL};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  EXPECT_EQ(AMPI_Type_create_struct_NT(3, lengths, offsets, types, &type), MPI_SUCCESS);
  return type;
}

// One element of the type's packed form holds these particles, and nothing else.
void expect_packed_particles(MPI_Datatype type, int count) {
  const int row = derivedTypeIdx(type);
  ASSERT_TRUE(isDerivedType(row));
  const int bytes = count * static_cast<int>(sizeof(PackedParticle));
  ASSERT_EQ(getDTypeData()->p_extents[row], bytes);
  EXPECT_EQ(getDTypeData()->num_actives[row], 3 * count);

  const PackedParticle sent[] = {{1, {2, 3}, 4}, {5, {6, 7}, 8}, {9, {10, 11}, 12}};
  PackedParticle received[3] = {};
  const MPI_Datatype packed = getDTypeData()->packed_types[row];
  MPI_Sendrecv(sent, 1, packed, 0, 0, received, 1, packed, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  EXPECT_EQ(std::memcmp(sent, received, bytes), 0);
  MPI_Aint lower_bound = 0, extent = 0;
  MPI_Type_get_extent(packed, &lower_bound, &extent);
  EXPECT_EQ(extent, bytes);
}

TEST_F(Registered, TypesNestAndHavePackedFormsOfPlainNumbers) {
  MPI_Datatype particle = make_particle_type(), spaced, row;
  ASSERT_EQ(AMPI_Type_create_resized_NT(particle, -8, 200, &spaced), MPI_SUCCESS);
  ASSERT_EQ(AMPI_Type_contiguous_NT(3, spaced, &row), MPI_SUCCESS);
  ASSERT_EQ(AMPI_Type_commit_NT(&row), MPI_SUCCESS);
  expect_packed_particles(particle, 1);

  const derivedTypeData& table = *getDTypeData();
  EXPECT_EQ(table.arrays_of_p_types[derivedTypeIdx(particle)][1], MPI_DOUBLE);
  EXPECT_EQ(table.arrays_of_p_types[derivedTypeIdx(particle)][2], MPI_FLOAT);
  EXPECT_EQ(table.lbs[derivedTypeIdx(spaced)], -8);
  EXPECT_EQ(table.extents[derivedTypeIdx(row)], 600);
  EXPECT_EQ(table.first_active_blocks[derivedTypeIdx(row)], offsetof(Particle, position));
  EXPECT_EQ(table.last_active_blocks[derivedTypeIdx(row)], 400 + offsetof(Particle, mass));

  // As in MPI, a type outlives its parts.
  const MPI_Datatype freed = particle;
  EXPECT_EQ(AMPI_Type_free_NT(&particle), MPI_SUCCESS);
  EXPECT_EQ(AMPI_Type_free_NT(&spaced), MPI_SUCCESS);
  EXPECT_EQ(particle, MPI_DATATYPE_NULL);
  EXPECT_EQ(derivedTypeIdx(freed), -1);
  expect_packed_particles(row, 3);
  EXPECT_EQ(AMPI_Type_free_NT(&row), MPI_SUCCESS);
  EXPECT_EQ(table.size, 0);
}

void first_operator(void* /*in*/, void* /*inout*/, int* /*count*/, MPI_Datatype* /*type*/) {}
void second_operator(void* /*in*/, void* /*inout*/, int* count, MPI_Datatype* /*type*/) {
  *count = 0;
}

TEST_F(Registered, FreeingOneOperatorLeavesTheOthers) {
  MPI_Op first, second;
  ASSERT_EQ(AMPI_Op_create_NT(first_operator, 1, &first), MPI_SUCCESS);
  ASSERT_EQ(AMPI_Op_create_NT(second_operator, 0, &second), MPI_SUCCESS);
  const MPI_Op freed = first;
  EXPECT_EQ(AMPI_Op_free_NT(&first), MPI_SUCCESS);
  EXPECT_EQ(userDefinedOpIdx(freed), -1);
  ASSERT_EQ(userDefinedOpIdx(second), 0);
  EXPECT_EQ(getUOpData()->functions[0], second_operator);
  EXPECT_EQ(getUOpData()->commutes[0], 0);
  EXPECT_EQ(AMPI_Op_free_NT(&second), MPI_SUCCESS);
  EXPECT_EQ(getUOpData()->size, 0);
}

TEST_F(Registered, BadArgumentsRegisterAndWriteNothing) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Datatype type = MPI_INT, active = AMPI_ADOUBLE;
  MPI_Op op = MPI_SUM;
  EXPECT_EQ(AMPI_Type_contiguous_NT(-1, AMPI_ADOUBLE, &type), MPI_ERR_COUNT);
  EXPECT_EQ(AMPI_Type_contiguous_NT(1, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE);
  EXPECT_EQ(AMPI_Type_contiguous_NT(1, AMPI_ADOUBLE, nullptr), MPI_ERR_ARG);
  EXPECT_EQ(AMPI_Type_create_struct_NT(1, nullptr, nullptr, nullptr, &type), MPI_ERR_ARG);
  EXPECT_EQ(AMPI_Type_free_NT(&active), MPI_ERR_TYPE);
  EXPECT_EQ(AMPI_Op_create_NT(nullptr, 1, &op), MPI_ERR_ARG);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  EXPECT_EQ(type, MPI_INT);
  EXPECT_EQ(op, MPI_SUM);
  EXPECT_EQ(getDTypeData()->size + getUOpData()->size, 0);
}

// Each rank sends x^2 and x^3, and weighs what it gets. MPICH gives the two sends one handle.
TEST_F(Registered, GradientFlowsThroughRequestsThatAreHandles) {
  const int rank = world_rank(), peer = 1 - rank;
  adjoint::Tape tape;
  Double x = rank + 2;
  tape.input(x);
  Double sent[] = {x * x, x * x * x}, received[2];
  MPI_Request requests[4];
  MPI_Status statuses[4];
  for (int i = 0; i < 2; ++i) {
    ASSERT_EQ(AMPI_Irecv(&received[i], 1, AMPI_ADOUBLE_PRECISION, peer, 0, AMPI_FROM_ISEND_WAITALL,
                         MPI_COMM_WORLD, &requests[i]),
              MPI_SUCCESS);
    ASSERT_EQ(AMPI_Isend(&sent[i], 1, AMPI_ADOUBLE_PRECISION, peer, 0, AMPI_TO_IRECV_WAITALL,
                         MPI_COMM_WORLD, &requests[3 - i]),
              MPI_SUCCESS);
  }
  ASSERT_EQ(AMPI_Waitall(4, requests, statuses), MPI_SUCCESS);
  const Double cost = (rank + 1) * (received[0] + 10 * received[1]);

  tape.adjoint(cost) = 1;
  tape.reverse();
  EXPECT_EQ(cost.value(), rank == 0 ? 9 + 270 : 2 * (4 + 80));
  EXPECT_EQ(tape.adjoint(x), rank == 0 ? 2 * (4 + 120) : 6 + 270);
}

}  // namespace
}  // namespace icc::test
