#include "icc/adjoint/layout.h"

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "icc/adjoint/action.h"
#include "icc/adjoint/errors.h"
#include "icc/mpi/types/type_graph.h"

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

using Node = mpi::TypeGraph::Node;

Kind kind_of(const Node& node) {
  if (node.combiner == MPI_COMBINER_HVECTOR && node.numbers[0] == 1) {
    for (const Kind kind : {Kind::floats, Kind::doubles}) {
      if (node.numbers[2] == mark_of(kind)) return kind;
    }
  }
  return Kind::passive;
}

// All but the fields.
Layout classify(const Node& node, std::span<const Layout* const> parts) {
  const bool is_array =
      node.combiner == MPI_COMBINER_DUP || node.combiner == MPI_COMBINER_CONTIGUOUS;
  const bool holds_actives =
      kind_of(node) != Kind::passive || std::ranges::any_of(parts, &Layout::holds_actives);
  return {.fields = {},
          .size = node.size,
          .extent = node.extent,
          .holds_actives = holds_actives,
          .is_dense = !holds_actives && node.size == node.extent &&
                      (node.is_predefined || (is_array && parts[0]->is_dense))};
}

Layout flatten(const Node& node, std::span<const Layout* const> parts) {
  Layout layout = classify(node, parts);
  if (kind_of(node) != Kind::passive) {
    layout.fields = {{0, 1, kind_of(node)}};
  } else if (node.handle == MPI_SHORT_INT) {
    layout.fields = {{0, sizeof(short), Kind::passive}, {sizeof(int), sizeof(int), Kind::passive}};
  } else if (node.is_predefined) {
    layout.fields = {{0, layout.size, Kind::passive}};
  } else if (!node.has_blocks()) {
    throw Failure(MPI_ERR_TYPE,
                  "a type with active elements was made by darray; use another constructor");
  } else if (!parts.empty()) {
    node.for_each_block(parts[0]->extent, [&](int part, std::int64_t offset, std::int64_t count) {
      parts[part]->append_to(layout.fields, offset, count);
    });
  }
  return layout;
}

Layout decode(MPI_Datatype type) {
  const mpi::TypeGraph graph(type);
  Layout layout = graph.fold<Layout>(classify);
  if (!layout.holds_actives) return layout;
  layout = graph.fold<Layout>(flatten);
  layout.size = 0;
  for (const Field& field : layout.fields) layout.size += field.packed_bytes();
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
  if (!mpi::is_predefined(type)) return layout_of_derived(type);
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
