// Packs and unpacks data with gaps. ARMCI's strided types are rows of one predefined type, which a
// copy for each row moves many times faster than MPICH does.
#pragma once

#include <cstddef>

#include "icc/gmr/operand.h"

namespace icc::gmr {

// `buffer` takes the place of the operand's own.
void pack_operand(const Operand& operand, std::byte* buffer, std::byte* packed);
void unpack_operand(const Operand& operand, std::byte* buffer, const std::byte* packed);

}  // namespace icc::gmr
