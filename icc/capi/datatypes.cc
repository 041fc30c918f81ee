#include "icc/capi/datatypes.h"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "icc/base/immortal.h"
#include "icc/capi/errors.h"
#include "icc/cpp/bridge.h"

namespace icc::core {
namespace {

static_assert(sizeof(int) == 4 && sizeof(long) == 8, "counts and iCC_g_LONG are 64-bit");
static_assert(static_cast<int>(detail::Element::bfloat16) == static_cast<int>(Element::bfloat16));

constexpr Datatype make(iCC_g_DATATYPE_NAME code, long size, Element element, const char* name) {
  // C++'s one-byte integers travel as iCC_g_CHAR and iCC_g_BYTE, and must match C's.
  const iCC_g_DATATYPE_NAME matched = code == iCC_g_INT8enum    ? iCC_g_CHARenum
                                      : code == iCC_g_UINT8enum ? iCC_g_BYTEenum
                                                                : code;
  const auto hash =
      static_cast<std::uint64_t>((size << 16) + (matched << 8) + static_cast<int>(element));
  return {{code, size}, element, name, {hash, short_name(name)}};
}

constinit std::array datatypes = {
    make(iCC_g_INTenum, sizeof(int), Element::int32, "iCC_g_INT"),
    make(iCC_g_LONGenum, sizeof(long), Element::int64, "iCC_g_LONG"),
    make(iCC_g_FLOATenum, sizeof(float), Element::float32, "iCC_g_FLOAT"),
    make(iCC_g_DOUBLEenum, sizeof(double), Element::float64, "iCC_g_DOUBLE"),
    make(iCC_g_BYTEenum, 1, Element::uint8, "iCC_g_BYTE"),
    make(iCC_g_CHARenum, 1, Element::int8, "iCC_g_CHAR"),
    make(iCC_g_LOGICALenum, sizeof(int), Element::int32, "iCC_g_LOGICAL"),
    make(iCC_g_FLOAT16enum, 2, Element::float16, "iCC_g_FLOAT16"),
    make(iCC_g_BFLOAT16enum, 2, Element::bfloat16, "iCC_g_BFLOAT16"),
    make(iCC_g_INT8enum, 1, Element::int8, "iCC_g_INT8"),
    make(iCC_g_INT16enum, 2, Element::int16, "iCC_g_INT16"),
    make(iCC_g_UINT8enum, 1, Element::uint8, "iCC_g_UINT8"),
    make(iCC_g_UINT16enum, 2, Element::uint16, "iCC_g_UINT16"),
    make(iCC_g_UINT32enum, 4, Element::uint32, "iCC_g_UINT32"),
    make(iCC_g_UINT64enum, 8, Element::uint64, "iCC_g_UINT64"),
};

constexpr Datatype* named(iCC_g_DATATYPE_NAME name) { return &datatypes[name - iCC_g_INTenum]; }

// Of the types that the C++ interface knows only by their size.
Datatype& other_datatype(long size) {
  struct Others {
    std::mutex mutex;
    std::map<long, Datatype> by_size;
  };
  static Immortal<Others> others;
  const std::lock_guard lock(others.value.mutex);
  const Datatype type = make(kUnnamed, size, Element::uint8, "a type of the program's own");
  return others.value.by_size.try_emplace(size, type).first->second;
}

}  // namespace

std::span<Datatype> named_datatypes() { return datatypes; }

void refuse_null_datatype() {
  fail(Code::datatype_null, "a datatype is iCC_g_DATATYPE_NULL; pass one such as iCC_g_DOUBLE");
}

}  // namespace icc::core

using namespace icc::core;

constinit iCC_g_Datatype iCC_g_int_dtype = named(iCC_g_INTenum);
constinit iCC_g_Datatype iCC_g_long_dtype = named(iCC_g_LONGenum);
constinit iCC_g_Datatype iCC_g_float_dtype = named(iCC_g_FLOATenum);
constinit iCC_g_Datatype iCC_g_double_dtype = named(iCC_g_DOUBLEenum);
constinit iCC_g_Datatype iCC_g_byte_dtype = named(iCC_g_BYTEenum);
constinit iCC_g_Datatype iCC_g_char_dtype = named(iCC_g_CHARenum);
constinit iCC_g_Datatype iCC_g_logical_dtype = named(iCC_g_LOGICALenum);
constinit iCC_g_Datatype iCC_g_float16_dtype = named(iCC_g_FLOAT16enum);
constinit iCC_g_Datatype iCC_g_bfloat16_dtype = named(iCC_g_BFLOAT16enum);
constinit iCC_g_Datatype iCC_g_int8_dtype = named(iCC_g_INT8enum);
constinit iCC_g_Datatype iCC_g_int16_dtype = named(iCC_g_INT16enum);
constinit iCC_g_Datatype iCC_g_uint8_dtype = named(iCC_g_UINT8enum);
constinit iCC_g_Datatype iCC_g_uint16_dtype = named(iCC_g_UINT16enum);
constinit iCC_g_Datatype iCC_g_uint32_dtype = named(iCC_g_UINT32enum);
constinit iCC_g_Datatype iCC_g_uint64_dtype = named(iCC_g_UINT64enum);

iCC_g_Datatype iCC_detail_datatype(icc::detail::Element element, long size) {
  iCC_g_Datatype type = iCC_g_DATATYPE_NULL;
  shielded(__func__, [&] {
    const auto found =
        std::ranges::find(datatypes, static_cast<Element>(element), &Datatype::element);
    type = found != datatypes.end() ? &*found : &other_datatype(size);
  });
  return type;
}
