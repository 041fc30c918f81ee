// The C interface's collectives: iCC_g_Name, iCC_g_Iname and iCC_g_Name_init for each.
#include "iCC_group.h"
#include "icc/capi/forms.h"
#include "icc/runtime/collective_table.h"

using namespace icc::core;

using SendBuffer = void*;
using ReceiveBuffer = void*;
using Count = long;
using Counts = long*;
using Displacements = long*;
using TypeHandle = iCC_g_Datatype;
using OpHandle = iCC_g_Op;
using Rank = long;
using CommHandle = iCC_g_Comm;

#define ICC_BUILD(name, ...) \
  [&](CallBuilder<CArguments> call) { call.build(Collective::name __VA_OPT__(, ) __VA_ARGS__); }

#define ICC_FORMS(Name, name, parameters, arguments, build)                                        \
  long iCC_g_##Name(ICC_LIST parameters) {                                                         \
    return run_blocking(__func__, comm, Collective::name, {ICC_LIST arguments}, build);            \
  }                                                                                                \
  long iCC_g_I##name(ICC_LIST parameters, iCC_g_Request* request) {                                \
    return run_with_request(__func__, start_request, comm, Collective::name, {ICC_LIST arguments}, \
                            build, request);                                                       \
  }                                                                                                \
  long iCC_g_##Name##_init(ICC_LIST parameters, iCC_g_Request* request) {                          \
    return run_with_request(__func__, make_persistent_request, comm, Collective::name,             \
                            {ICC_LIST arguments}, build, request);                                 \
  }

#define ICC_MOVEMENT(Name, name, NAME, parameters, arguments, ...) \
  ICC_FORMS(Name, name, parameters, (), ICC_BUILD(name, __VA_ARGS__))
#define ICC_REDUCTION(Name, name, NAME, parameters, arguments, ...) \
  ICC_FORMS(Name, name, parameters, (op, type), ICC_BUILD(name, __VA_ARGS__))

ICC_BARRIER(ICC_MOVEMENT)
ICC_COUNTED_COLLECTIVES(ICC_MOVEMENT, ICC_REDUCTION)
