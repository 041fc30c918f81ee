#include "icc/adjoint/layout.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "icc/addon/type_recipe.h"
#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"

AMPI_BEGIN_DECLARATIONS
MPI_Datatype AMPI_ADOUBLE = MPI_DATATYPE_NULL;
MPI_Datatype AMPI_AFLOAT = MPI_DATATYPE_NULL;
MPI_Datatype AMPI_ADOUBLE_PRECISION = MPI_DATATYPE_NULL;
MPI_Datatype AMPI_AREAL = MPI_DATATYPE_NULL;
AMPI_END_DECLARATIONS

namespace icc::ampi {
namespace {

// An active element is a vector of one block, whose stride has no effect and so can mark it. Unlike
// a handle or a name, that survives in every type that is derived from it.
constexpr MPI_Aint mark_of(Kind kind) { return 0x414d5000 + 8 * static_cast<int>(kind); }

struct ActiveType {
  MPI_Datatype* handle;
  Kind kind;
};

constexpr std::array<ActiveType, 4> kActiveTypes = {{{&AMPI_ADOUBLE, Kind::doubles},
                                                     {&AMPI_AFLOAT, Kind::floats},
                                                     {&AMPI_ADOUBLE_PRECISION, Kind::doubles},
                                                     {&AMPI_AREAL, Kind::floats}}};

Kind kind_of(const TypeRecipe& recipe) {
  if (recipe.combiner == MPI_COMBINER_HVECTOR && !recipe.has_large_counts &&
      recipe.integers[0] == 1) {
    for (const Kind kind : {Kind::floats, Kind::doubles}) {
      if (recipe.addresses[0] == mark_of(kind)) return kind;
    }
  }
  return Kind::passive;
}

bool holds_actives(MPI_Datatype type) {
  const TypeRecipe recipe(type);
  return kind_of(recipe) != Kind::passive || std::ranges::any_of(recipe.types, holds_actives);
}

bool is_dense(MPI_Datatype type, const Layout& measured) {
  if (measured.size != measured.extent) return false;
  const TypeRecipe recipe(type);
  if (recipe.combiner == MPI_COMBINER_NAMED) return true;
  return (recipe.combiner == MPI_COMBINER_DUP || recipe.combiner == MPI_COMBINER_CONTIGUOUS) &&
         is_dense(recipe.types[0], measured);
}

Layout measure(MPI_Datatype type) {
  MPI_Count size = 0;
  MPI_Count lower_bound = 0;
  MPI_Count extent = 0;
  check(MPI_Type_size_x(type, &size));
  check(MPI_Type_get_extent_x(type, &lower_bound, &extent));
  return {.fields = {}, .size = size, .extent = extent};
}

Layout flatten(MPI_Datatype type) {
  Layout layout = measure(type);
  const TypeRecipe recipe(type);
  if (kind_of(recipe) != Kind::passive) {
    layout.fields = {{0, 1, kind_of(recipe)}};
  } else if (type == MPI_SHORT_INT) {
    layout.fields = {{0, sizeof(short), Kind::passive}, {sizeof(int), sizeof(int), Kind::passive}};
  } else if (recipe.combiner == MPI_COMBINER_NAMED) {
    layout.fields = {{0, layout.size, Kind::passive}};
  }
  if (!layout.fields.empty() || recipe.types.empty()) return layout;
  std::vector<Layout> parts;
  for (MPI_Datatype part : recipe.types) parts.push_back(flatten(part));
  recipe.for_each_block(parts[0].extent, [&](int part, std::int64_t offset, std::int64_t count) {
    parts[part].append_to(layout.fields, offset, count);
  });
  return layout;
}

Layout decode(MPI_Datatype type) {
  if (holds_actives(type)) {
    Layout layout = flatten(type);
    layout.holds_actives = true;
    layout.size = 0;
    for (const Field& field : layout.fields) layout.size += field.packed_bytes();
    return layout;
  }
  Layout layout = measure(type);
  layout.is_dense = is_dense(type, layout);
  return layout;
}

const Layout& layout_of_derived(MPI_Datatype type) {
  static const int key = [] {
    const auto on_delete = [](MPI_Datatype, int, void* layout, void*) {
      delete static_cast<Layout*>(layout);
      return MPI_SUCCESS;
    };
    int made = MPI_KEYVAL_INVALID;
    check(MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, on_delete, &made, nullptr));
    return made;
  }();
  Layout* layout = nullptr;
  int found = 0;
  check(MPI_Type_get_attr(type, key, &layout, &found));
  if (found != 0) return *layout;
  auto decoded = std::make_unique<Layout>(decode(type));
  check(MPI_Type_set_attr(type, key, decoded.get()));
  return *decoded.release();
}

}  // namespace

std::int64_t Field::bytes_in_memory() const {
  if (kind == Kind::passive) return count;
  return count *
         static_cast<std::int64_t>(kind == Kind::floats ? tool().float_size : tool().double_size);
}

void Layout::append_to(std::vector<Field>& all, std::int64_t offset, std::int64_t count) const {
  const bool is_one_run = fields.size() == 1 && fields[0].bytes_in_memory() == extent;
  for (std::int64_t done = 0; done < count; done += is_one_run ? count : 1) {
    for (Field field : fields) {
      field.offset += offset + done * extent;
      if (is_one_run) field.count *= count;
      if (!all.empty() && all.back().kind == field.kind &&
          all.back().offset + all.back().bytes_in_memory() == field.offset) {
        all.back().count += field.count;
      } else {
        all.push_back(field);
      }
    }
  }
}

const Layout& find_layout(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) {
    throw Failure(MPI_ERR_TYPE,
                  "the datatype is null; pass one, and call AMPI_Init before using AMPI_ADOUBLE");
  }
  if (!is_predefined(type)) return layout_of_derived(type);
  named_layouts = new NamedLayout{type, decode(type), named_layouts};
  return named_layouts->layout;
}

void make_active_datatypes() {
  for (const ActiveType& active : kActiveTypes) {
    // With the element's size and alignment, MPI pads a struct of them as the compiler does.
    const auto bytes = static_cast<int>(Field{0, 1, active.kind}.bytes_in_memory());
    const int alignment = std::min(bytes & -bytes, static_cast<int>(tool().alignment));
    const int word = alignment >= 8 ? 8 : alignment >= 4 ? 4 : 1;
    MPI_Datatype filler = word == 8 ? MPI_DOUBLE : word == 4 ? MPI_FLOAT : MPI_BYTE;
    check(MPI_Type_create_hvector(1, bytes / word, mark_of(active.kind), filler, active.handle));
    check(MPI_Type_commit(active.handle));
  }
}

void free_active_datatypes() {
  for (const ActiveType& active : kActiveTypes) check(MPI_Type_free(active.handle));
}

MPI_Datatype plain_type_of(MPI_Datatype type) {
  for (const ActiveType& active : kActiveTypes) {
    if (type != *active.handle || type == MPI_DATATYPE_NULL) continue;
    return active.kind == Kind::floats ? MPI_FLOAT : MPI_DOUBLE;
  }
  return type;
}

}  // namespace icc::ampi
