// Seeded nested datatypes, made with every constructor.
#pragma once

#include <mpi.h>

#include <array>
#include <random>
#include <vector>

namespace icc::test {

// Owns the types that it makes. Their entries may overlap.
class RandomTypes {
 public:
  explicit RandomTypes(unsigned seed) : random_(seed) {}
  RandomTypes(const RandomTypes&) = delete;
  RandomTypes& operator=(const RandomTypes&) = delete;
  ~RandomTypes() {
    for (MPI_Datatype& type : made_) MPI_Type_free(&type);
  }

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  MPI_Datatype make(int depth) {
    if (depth == 0) {
      const std::array leaves{
          MPI_CHAR,      MPI_SHORT,      MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX,
          MPI_SHORT_INT, MPI_DOUBLE_INT, MPI_2INT};
      return leaves[between(0, leaves.size() - 1)];
    }
    MPI_Datatype type = construct(make(depth - 1), depth);
    MPI_Type_commit(&type);
    return made_.emplace_back(type);
  }

 private:
  MPI_Datatype construct(MPI_Datatype old, int depth) {
    const int count = between(1, 3);
    const std::array lengths{between(1, 3), between(0, 3), between(1, 3)};
    const std::array places{between(-3, 0), between(3, 6), between(-9, 12)};
    const std::array<MPI_Aint, 3> bytes{8L * between(-20, 0), 8L * between(1, 20),
                                        8L * between(-40, 40)};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    switch (between(0, 11)) {
      case 0:
        MPI_Type_dup(old, &type);
        break;
      case 1:
        MPI_Type_contiguous(count, old, &type);
        break;
      case 2:
        MPI_Type_vector(count, lengths[0], between(0, 1) != 0 ? places[1] : -places[1], old, &type);
        break;
      case 3:
        MPI_Type_create_hvector(count, lengths[0], bytes[2], old, &type);
        break;
      case 4:
        MPI_Type_indexed(count, lengths.data(), places.data(), old, &type);
        break;
      case 5:
        MPI_Type_create_hindexed(count, lengths.data(), bytes.data(), old, &type);
        break;
      case 6:
        MPI_Type_create_indexed_block(count, lengths[0], places.data(), old, &type);
        break;
      case 7:
        MPI_Type_create_hindexed_block(count, lengths[0], bytes.data(), old, &type);
        break;
      case 8: {
        const std::array fields{old, make(between(0, depth - 1)), make(0)};
        MPI_Type_create_struct(count, lengths.data(), bytes.data(), fields.data(), &type);
        break;
      }
      case 9:
        MPI_Type_create_resized(old, bytes[0], bytes[1], &type);
        break;
      case 10:
        return subarray(old, count);
      default:
        return distributed_array(old);
    }
    return type;
  }

  int order() { return between(0, 1) != 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

  MPI_Datatype subarray(MPI_Datatype old, int dimensions) {
    const std::array sizes{between(3, 4), between(3, 4), 3};
    const std::array lengths{between(1, 2), between(1, 2), between(1, 3)};
    const std::array starts{between(0, 1), between(0, 1), 0};
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_subarray(dimensions, sizes.data(), lengths.data(), starts.data(), order(), old,
                             &type);
    return type;
  }

  MPI_Datatype distributed_array(MPI_Datatype old) {
    const std::array sizes{between(5, 9), between(5, 9)};
    std::array grid{between(1, 3), between(1, 2)};
    std::array<int, 2> ways{};
    std::array<int, 2> blocks{MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG};
    for (int axis = 0; axis < 2; ++axis) {
      ways[axis] = std::array<int, 3>{MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC,
                                      MPI_DISTRIBUTE_NONE}[between(0, 2)];
      if (ways[axis] == MPI_DISTRIBUTE_NONE) grid[axis] = 1;
      if (ways[axis] == MPI_DISTRIBUTE_CYCLIC && between(0, 1) != 0) blocks[axis] = 2;
    }
    const int processes = grid[0] * grid[1];
    const int rank = between(0, processes - 1);
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_darray(processes, rank, 2, sizes.data(), ways.data(), blocks.data(),
                           grid.data(), order(), old, &type);
    return type;
  }

  std::mt19937 random_;
  std::vector<MPI_Datatype> made_;
};

}  // namespace icc::test
