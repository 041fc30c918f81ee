#include "icc/adjoint/data.h"

#include <cstring>
#include <string>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"

namespace icc::ampi {

std::int64_t Typed::bytes() const {
  if (count < 0)
    throw UsageError(MPI_ERR_COUNT, "a count is " + std::to_string(count) + "; pass 0 or more");
  const HostType& decoded = type_of(type);
  if (buffer == MPI_IN_PLACE)
    throw UsageError(MPI_ERR_BUFFER, "this buffer cannot be MPI_IN_PLACE; pass an address");
  const std::int64_t total = count * packed_size(decoded);
  if (buffer == nullptr && total > 0 &&
      (decoded.has_marks ? fields_of(decoded).list[0].offset == 0 : decoded.is_dense))
    throw UsageError(MPI_ERR_BUFFER, "a buffer is null; pass an address");
  return total;
}

MPI_Datatype plain_numbers_type(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) return type;  // MPI may ignore it on this rank.
  MPI_Datatype plain = plain_type_of(type);
  if (!is_active(plain) || &tool() == &kPlainNumbers) return plain;
  throw UsageError(MPI_ERR_TYPE,
                   "this call takes plain numbers; derive the type from MPI_DOUBLE or MPI_FLOAT");
}

void ActiveData::add(const Typed& data) {
  if (data.bytes() == 0) return;
  for (const Field& field : fields_of_array(data.type, 0, data.count)) add(data.buffer, field);
}

void ActiveData::add(void* base, Field field) {
  std::byte* const first = displaced(base, field.offset);
  field.offset = reinterpret_cast<std::intptr_t>(first);
  fields_.push_back(field);
  bytes_ += field.packed_bytes();
  has_only_doubles_ &= field.kind == Kind::doubles;
  if (field.kind == Kind::passive) return;
  runs_.push_back({first, static_cast<std::size_t>(field.count), field.kind == Kind::floats});
  actives_ += field.count;
}

ActiveData ActiveData::front(std::int64_t length) const {
  ActiveData part;
  for (Field field : fields_) {
    const std::int64_t room = (length - part.bytes_) / Field::unit(field.kind);
    const bool is_cut = room < field.count;
    if (is_cut) field.count = room;
    if (field.count > 0) part.add(nullptr, field);
    if (is_cut) break;
  }
  return part;
}

std::int64_t ActiveData::bytes_in_memory() const {
  std::int64_t total = 0;
  for (const Field& field : fields_) total += field.bytes_in_memory();
  return total;
}

bool ActiveData::has_passive_fields() const { return runs_.size() != fields_.size(); }

void ActiveData::pack(std::byte* packed) const {
  if (has_only_doubles_) return tool().read(elements(), reinterpret_cast<double*>(packed));
  const Words values(actives_);
  tool().read(elements(), values.data());
  const double* next = values.data();
  for (const Field& field : fields_) {
    if (field.kind == Kind::passive) {
      std::memcpy(packed, displaced(nullptr, field.offset), field.count);
    } else {
      (field.kind == Kind::floats ? convert<double, float>
                                  : convert<double, double>)(next, field.count, packed);
      next += field.count;
    }
    packed += field.packed_bytes();
  }
}

const double* ActiveData::unpack(const std::byte* packed, Words& scratch) const {
  if (has_only_doubles_) return reinterpret_cast<const double*>(packed);
  scratch = Words(actives_);
  double* next = scratch.data();
  for (const Field& field : fields_) {
    if (field.kind == Kind::passive) {
      std::memcpy(displaced(nullptr, field.offset), packed, field.count);
    } else {
      (field.kind == Kind::floats ? convert<float, double>
                                  : convert<double, double>)(packed, field.count, next);
      next += field.count;
    }
    packed += field.packed_bytes();
  }
  return scratch.data();
}

}  // namespace icc::ampi
