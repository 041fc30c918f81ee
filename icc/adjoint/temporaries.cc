#include "icc/adjoint/temporaries.h"

#include <algorithm>
#include <cstdint>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"

namespace icc::ampi {

Temporaries::Temporaries(int count, MPI_Datatype type, int blocks) {
  MPI_Aint lower_bound = 0;
  MPI_Aint span = 0;
  check(MPI_Type_get_true_extent(type, &lower_bound, &span));
  const Layout& layout = layout_of(type);
  const std::int64_t strides = layout.extent * count * blocks;
  const std::int64_t lowest = (lower_bound + std::min<std::int64_t>(strides, 0)) & -16;
  memory_.resize(lower_bound + span + std::max<std::int64_t>(strides, 0) - lowest);
  first = {displaced(memory_.data(), -lowest), count, type};
  if (!layout.is_active()) return;
  for (int block = 0; block < blocks; ++block) {
    actives_.add({displaced(first.buffer, layout.extent * count * block), count, type});
  }
  tool().construct(actives_.elements());
}

Temporaries::~Temporaries() {
  if (actives_.actives() > 0) tool().destroy(actives_.elements());
}

}  // namespace icc::ampi
