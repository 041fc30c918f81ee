#include "icc/gmr/operand.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <initializer_list>
#include <span>
#include <string>

#include "icc/addon/errors.h"
#include "icc/mpi/types/type_graph.h"

namespace icc::gmr {
namespace {

using namespace addon;

constinit std::atomic<const TypeFacts*> predefined_types = nullptr;  // Those that have been used.

Family family_of(MPI_Datatype type) {
  const auto is_among = [&](std::initializer_list<MPI_Datatype> types) {
    return std::ranges::count(types, type) > 0;
  };
  if (is_among({MPI_CHAR, MPI_SIGNED_CHAR, MPI_SHORT, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_INT8_T,
                MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT, MPI_INTEGER,
                MPI_INTEGER4, MPI_INTEGER8}))
    return Family::signed_integer;
  if (is_among({MPI_UNSIGNED_CHAR, MPI_UNSIGNED_SHORT, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
                MPI_UNSIGNED_LONG_LONG, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T}))
    return Family::unsigned_integer;
  if (is_among({MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_REAL4,
                MPI_REAL8}))
    return Family::real;
  if (is_among({MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX,
                MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX,
                MPI_COMPLEX, MPI_DOUBLE_COMPLEX}))
    return Family::complex;
  if (is_among({MPI_C_BOOL, MPI_CXX_BOOL, MPI_LOGICAL})) return Family::logical;
  if (is_among({MPI_FLOAT_INT, MPI_DOUBLE_INT, MPI_LONG_INT, MPI_2INT, MPI_SHORT_INT,
                MPI_LONG_DOUBLE_INT, MPI_2REAL, MPI_2DOUBLE_PRECISION, MPI_2INTEGER}))
    return Family::pair;
  return type == MPI_BYTE ? Family::byte : Family::other;
}

iCC_g_Datatype number_for(Family family, std::int64_t size) {
  using detail::Element;
  const auto sized = [&](Element first, int steps) {
    return iCC_detail_datatype(static_cast<Element>(static_cast<int>(first) + steps), size);
  };
  const int width = std::countr_zero(static_cast<std::uint64_t>(size));
  if (size > 8) return nullptr;
  if (family == Family::signed_integer) return sized(Element::int8, width);
  if (family == Family::unsigned_integer || family == Family::byte)
    return sized(Element::uint8, width);
  return family == Family::real ? sized(Element::float32, width - 2) : nullptr;
}

TypeFacts measure(MPI_Datatype type) {
  MPI_Count size = 0;
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  MPI_Count true_lower_bound = 0;
  MPI_Count true_extent = 0;
  check(MPI_Type_size_x(type, &size));
  check(MPI_Type_get_extent_x(type, &lower_bound, &extent));
  check(MPI_Type_get_true_extent_x(type, &true_lower_bound, &true_extent));
  return {type,        size,
          extent,      true_lower_bound,
          true_extent, size == extent && size == true_extent && true_lower_bound == 0};
}

[[gnu::noinline]] const TypeFacts* learn_predefined(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL)
    throw Failure(MPI_ERR_TYPE, "a datatype is null; pass one such as MPI_DOUBLE");
  if (!mpi::is_predefined(type)) return nullptr;
  auto* const facts = new TypeFacts(measure(type));
  facts->family = family_of(type);
  facts->number = number_for(facts->family, facts->size);
  facts->trusted_operators = new std::atomic<unsigned>(0);
  facts->element = facts;
  while (!predefined_types.compare_exchange_weak(facts->next, facts)) {
  }
  return facts;
}

// Null for a derived type.
const TypeFacts* predefined(MPI_Datatype type) {
  const TypeFacts* const known = known_type(type);
  return known != nullptr ? known : learn_predefined(type);
}

struct Makeup {
  const TypeFacts* element;
  bool is_in_order;
  bool is_disjoint;
};

Makeup makeup_of_predefined(const TypeFacts& facts) { return {&facts, facts.is_dense, true}; }

Makeup makeup_from(const mpi::TypeRecipe& recipe, std::span<const Makeup* const> parts) {
  if (recipe.is_predefined) return makeup_of_predefined(*predefined(recipe.handle));
  if (parts.empty()) return {nullptr, false, true};
  const int combiner = recipe.combiner;
  const bool is_array = combiner == MPI_COMBINER_CONTIGUOUS || combiner == MPI_COMBINER_DUP;
  const bool is_section = combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY;
  const bool is_uniform = std::ranges::all_of(parts, [&](const Makeup* part) {
    return part->element != nullptr && part->element->handle == parts[0]->element->handle;
  });
  return {is_uniform ? parts[0]->element : nullptr, is_array && parts[0]->is_in_order,
          (is_array || is_section) && parts[0]->is_in_order};
}

Makeup makeup_of(MPI_Datatype type) {
  // ARMCI makes a type of this kind for every strided call, so it is spared the graph.
  const mpi::TypeRecipe recipe(type);
  if (const TypeFacts* element = recipe.parts.size() == 1 ? predefined(recipe.parts[0]) : nullptr) {
    const Makeup part = makeup_of_predefined(*element);
    return makeup_from(recipe, std::array{&part});
  }
  return mpi::TypeGraph(type).fold<Makeup>(makeup_from);
}

[[gnu::noinline]] TypeFacts derive(MPI_Datatype type) {
  TypeFacts facts = measure(type);
  const Makeup makeup = makeup_of(type);
  facts.is_dense &= makeup.is_in_order;
  facts.is_disjoint = makeup.is_disjoint;
  facts.element = makeup.element;
  return facts;
}

[[noreturn, gnu::cold]] void refuse_count(int count) {
  throw Failure(MPI_ERR_COUNT, "a size or count is " + std::to_string(count) +
                                   "; pass 0 or more, and less than 2^63 bytes");
}

}  // namespace

const TypeFacts* known_type(MPI_Datatype type) {
  for (const TypeFacts* known = predefined_types.load(std::memory_order_acquire); known != nullptr;
       known = known->next) {
    if (known->handle == type) return known;
  }
  return nullptr;
}

Operand::Operand(void* address, int elements, MPI_Datatype datatype)
    : buffer(static_cast<std::byte*>(address)), count(elements), type_(predefined(datatype)) {
  if (type_ == nullptr) type_ = &derived_.emplace(derive(datatype));
  std::int64_t total = 0;
  if (count < 0 || __builtin_mul_overflow(count, type_->size, &total)) refuse_count(count);
}

bool Access::is_uniform() const {
  const TypeFacts* const element = target.type().element;
  const auto matches = [&](const Operand* other) {
    return other == nullptr ||
           (other->type().element != nullptr && other->type().element->handle == element->handle);
  };
  return element != nullptr && matches(source) && matches(result);
}

}  // namespace icc::gmr
