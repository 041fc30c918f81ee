// Runs an exchange on the caller's buffers, and records it if they are active.
#pragma once

#include <memory>
#include <vector>

#include "ampi/types.h"
#include "icc/adjoint/comm_state.h"
#include "icc/adjoint/data.h"
#include "icc/adjoint/exchange.h"

namespace icc::ampi {

// One side of a movement: blocks of one type in one buffer.
struct TypedBlocks {
  TypedBlocks() = default;
  TypedBlocks(const Typed& each, int blocks = 1) : first(each), size(blocks) {}
  TypedBlocks(void* buffer, const int* lengths, const int* places, MPI_Datatype type, int blocks);

  Typed operator[](int block) const;

  Typed first;
  int size = 0;
  const int* counts = nullptr;
  const int* displacements = nullptr;
  int untouched = -1;  // An output block that is the input too, and must stay as it is.
};

void move_data(const std::shared_ptr<CommState>& state, AMPI_CallCode code, Exchange exchange,
               const TypedBlocks& in, const TypedBlocks& out);

struct ActiveBlocks {
  void end_block();  // What `data` has gained since the last is one.

  ActiveData data;
  std::vector<long> bytes;
  std::vector<long> actives;

 private:
  std::int64_t bytes_ended_ = 0;
  std::int64_t actives_ended_ = 0;
};

void move_actives(const std::shared_ptr<CommState>& state, AMPI_CallCode code, Exchange exchange,
                  const ActiveBlocks& in, const ActiveBlocks& out);

}  // namespace icc::ampi
