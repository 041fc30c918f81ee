#include "icc/adjoint/temporaries.h"

#include <algorithm>
#include <cstdint>

#include "icc/adjoint/action.h"

namespace icc::ampi {

Temporaries::Temporaries(int count, MPI_Datatype type, int blocks) {
  const HostType& decoded = type_of(type);
  const std::int64_t strides = decoded.extent * count * blocks;
  const std::int64_t lowest = (decoded.true_lower_bound + std::min<std::int64_t>(strides, 0)) & -16;
  memory_.resize(decoded.true_lower_bound + decoded.true_extent +
                 std::max<std::int64_t>(strides, 0) - lowest);
  first = {displaced(memory_.data(), -lowest), count, type};
  if (!decoded.has_marks) return;
  for (int block = 0; block < blocks; ++block) {
    actives_.add({displaced(first.buffer, decoded.extent * count * block), count, type});
  }
  tool().construct(actives_.elements());
}

Temporaries::~Temporaries() {
  if (actives_.actives() > 0) tool().destroy(actives_.elements());
}

}  // namespace icc::ampi
