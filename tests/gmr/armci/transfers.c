// ARMCI's puts, gets and accumulates in every form, against serial copies and sums.
#include <complex.h>
#include <string.h>

#include "client.h"

enum { kSliceBytes = 1 << 16, kMaxSegments = 12 };

typedef enum { kContiguous, kStrided, kVector } Form;
typedef enum { kPut, kGet, kAccumulate } Action;

// Up to three dimensions of bytes. Lengths are multiples of the largest element.
typedef struct {
  const char* name;
  Form form;
  int levels, count[3], local_stride[2], remote_stride[2], remote_start;
} Shape;

static const Shape kShapes[] = {
    {"short", kContiguous, 0, {16, 1, 1}, {0, 0}, {0, 0}, 48},
    {"long, to the slice's end", kContiguous, 0, {kSliceBytes - 32, 1, 1}, {0, 0}, {0, 0}, 32},
    {"2-D", kStrided, 1, {48, 5, 1}, {64, 0}, {112, 0}, 16},
    {"2-D from dense", kStrided, 1, {16, 7, 1}, {16, 0}, {80, 0}, 0},
    {"3-D", kStrided, 2, {32, 3, 4}, {48, 192}, {64, 320}, 96},
    {"vector", kVector, 2, {32, 4, 3}, {32, 160}, {96, 400}, 64},
};
enum { kShapeCount = sizeof kShapes / sizeof kShapes[0] };

static int segments(const Shape* shape) { return shape->count[1] * shape->count[2]; }

static int offset(const Shape* shape, const int* stride, int segment) {
  return segment % shape->count[1] * stride[0] + segment / shape->count[1] * stride[1];
}

static int local_offset(const Shape* shape, int segment) {
  return offset(shape, shape->local_stride, segment);
}

// A vector's segments land out of order.
static int remote_offset(const Shape* shape, int segment) {
  if (shape->form == kVector) segment = (segment * 5 + 3) % segments(shape);
  return shape->remote_start + offset(shape, shape->remote_stride, segment);
}

typedef struct {
  Action action;
  int type;  // This and scale are for accumulates.
  void* scale;
  armci_hdl_t* handle;  // Null for a blocking call.
  int target;
} Call;

static int contiguous(Call c, void* from, void* to, int bytes) {
  if (c.action == kPut) {
    return c.handle ? ARMCI_NbPut(from, to, bytes, c.target, c.handle)
                    : ARMCI_Put(from, to, bytes, c.target);
  }
  if (c.action == kGet) {
    return c.handle ? ARMCI_NbGet(from, to, bytes, c.target, c.handle)
                    : ARMCI_Get(from, to, bytes, c.target);
  }
  return c.handle ? ARMCI_NbAcc(c.type, c.scale, from, to, bytes, c.target, c.handle)
                  : ARMCI_Acc(c.type, c.scale, from, to, bytes, c.target);
}

static int strided(Call c, void* from, void* to, Shape s) {
  int* in = c.action == kGet ? s.remote_stride : s.local_stride;
  int* out = c.action == kGet ? s.local_stride : s.remote_stride;
  if (c.action == kPut) {
    return c.handle ? ARMCI_NbPutS(from, in, to, out, s.count, s.levels, c.target, c.handle)
                    : ARMCI_PutS(from, in, to, out, s.count, s.levels, c.target);
  }
  if (c.action == kGet) {
    return c.handle ? ARMCI_NbGetS(from, in, to, out, s.count, s.levels, c.target, c.handle)
                    : ARMCI_GetS(from, in, to, out, s.count, s.levels, c.target);
  }
  return c.handle ? ARMCI_NbAccS(c.type, c.scale, from, in, to, out, s.count, s.levels, c.target,
                                 c.handle)
                  : ARMCI_AccS(c.type, c.scale, from, in, to, out, s.count, s.levels, c.target);
}

static int vector(Call c, void** from, void** to, const Shape* shape) {
  const int split = 5, bytes = shape->count[0];
  armci_giov_t parts[2] = {{from, to, bytes, split},
                           {from + split, to + split, bytes, segments(shape) - split}};
  if (c.action == kPut) {
    return c.handle ? ARMCI_NbPutV(parts, 2, c.target, c.handle) : ARMCI_PutV(parts, 2, c.target);
  }
  if (c.action == kGet) {
    return c.handle ? ARMCI_NbGetV(parts, 2, c.target, c.handle) : ARMCI_GetV(parts, 2, c.target);
  }
  return c.handle ? ARMCI_NbAccV(c.type, c.scale, parts, 2, c.target, c.handle)
                  : ARMCI_AccV(c.type, c.scale, parts, 2, c.target);
}

// Returns when the local buffer is free.
static void transfer(Call call, const Shape* shape, char* local, char* slice) {
  void *locals[kMaxSegments], *remotes[kMaxSegments];
  for (int i = 0; i < segments(shape); ++i) {
    locals[i] = local + local_offset(shape, i);
    remotes[i] = slice + remote_offset(shape, i);
  }
  void** from = call.action == kGet ? remotes : locals;
  void** to = call.action == kGet ? locals : remotes;

  if (call.handle) ARMCI_INIT_HANDLE(call.handle);
  if (shape->form == kContiguous) EXPECT(contiguous(call, *from, *to, shape->count[0]) == 0);
  if (shape->form == kStrided) EXPECT(strided(call, *from, *to, *shape) == 0);
  if (shape->form == kVector) EXPECT(vector(call, from, to, shape) == 0);
  if (call.handle) EXPECT(ARMCI_Wait(call.handle) == 0);
}

// Every byte is compared, so that a write into a gap shows. Collective.
static void expect_own_slice(void* slice, const void* expected) {
  ARMCI_Barrier();
  ARMCI_Access_begin(slice);
  EXPECT(memcmp(slice, expected, kSliceBytes) == 0);
  ARMCI_Access_end(slice);
  ARMCI_Barrier();
}

static char byte_of(int origin, int round, int position) {
  return (char)(1 + (origin * 37 + round * 11 + position) % 127);
}

// Each rank puts to the one `round` places on, and gets the same bytes back without a fence.
static void put_and_get(const Shape* shape, int round, armci_hdl_t* handle, char* local,
                        void** bases, char* model) {
  static char expected[kSliceBytes];
  const int target = (me + round) % ranks, origin = (me + ranks - round % ranks) % ranks;
  memset(expected, 0, kSliceBytes);
  for (int i = 0; i < segments(shape); ++i) {
    for (int byte = 0; byte < shape->count[0]; ++byte) {
      const int position = local_offset(shape, i) + byte;
      expected[position] = byte_of(me, round, position);
      model[remote_offset(shape, i) + byte] = byte_of(origin, round, position);
    }
  }

  for (int i = 0; i < kSliceBytes; ++i) local[i] = byte_of(me, round, i);
  transfer((Call){kPut, 0, NULL, handle, target}, shape, local, bases[target]);
  memset(local, 0, kSliceBytes);
  transfer((Call){kGet, 0, NULL, handle, target}, shape, local, bases[target]);
  EXPECT(memcmp(local, expected, kSliceBytes) == 0);
  expect_own_slice(bases[me], model);
}

void test_puts_and_gets(void) {
  static char model[kSliceBytes];
  void *bases[kMaxRanks], *others[kMaxRanks];
  allocate_zeros(bases, 2 * (size_t)kSliceBytes);
  allocate_zeros(others, kSliceBytes);
  char* private_buffer = ARMCI_Malloc_local(kSliceBytes);
  armci_hdl_t handle;
  const struct {
    const char* name;
    armci_hdl_t* handle;
    char* local;
  } ways[] = {{"blocking", NULL, private_buffer},
              {"non-blocking", &handle, private_buffer},
              {"buffer in another region", NULL, others[me]},
              {"buffer in the same region", NULL, (char*)bases[me] + kSliceBytes}};

  for (int way = 0; way < 4; ++way) {
    for (int shape = 0; shape < kShapeCount; ++shape) {
      describe("put and get, %s, %s", kShapes[shape].name, ways[way].name);
      put_and_get(&kShapes[shape], way * (kShapeCount + 1) + shape, ways[way].handle,
                  ways[way].local, bases, model);
    }
  }
  ARMCI_Free_local(private_buffer);
  EXPECT(ARMCI_Free(others[me]) == 0);
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

static const int kElementBytes[] = {
    [ARMCI_ACC_INT] = sizeof(int),           [ARMCI_ACC_LNG] = sizeof(long),
    [ARMCI_ACC_FLT] = sizeof(float),         [ARMCI_ACC_DBL] = sizeof(double),
    [ARMCI_ACC_CPL] = sizeof(float complex), [ARMCI_ACC_DCP] = sizeof(double complex)};

static void add(int type, void* element, double complex value) {
  if (type == ARMCI_ACC_INT) *(int*)element += (int)creal(value);
  if (type == ARMCI_ACC_LNG) *(long*)element += (long)creal(value);
  if (type == ARMCI_ACC_FLT) *(float*)element += (float)creal(value);
  if (type == ARMCI_ACC_DBL) *(double*)element += creal(value);
  if (type == ARMCI_ACC_CPL) *(float complex*)element += (float complex)value;
  if (type == ARMCI_ACC_DCP) *(double complex*)element += value;
}

// Small whole numbers, whose sums are exact in any order.
static double complex number(int type, int real, int imaginary) {
  return type < ARMCI_ACC_CPL ? real : real + imaginary * I;
}

static double complex term(int type, int origin, int position) {
  return number(type, origin + position % 13 - 4, position % 7 - origin);
}

// All ranks add to all at once, with each shape.
static void accumulate(int type, double complex scale, armci_hdl_t* handle, void** bases,
                       char* model) {
  const int element = kElementBytes[type];
  char* local = ARMCI_Malloc_local(kSliceBytes + element);
  char* typed_scale = local + kSliceBytes;
  memset(local, 0, (size_t)(kSliceBytes + element));
  for (int i = 0; i < kSliceBytes; i += element) add(type, local + i, term(type, me, i));
  add(type, typed_scale, scale);

  for (const Shape* shape = kShapes; shape != kShapes + kShapeCount; ++shape) {
    for (int rank = 0; rank < ranks; ++rank) {
      transfer((Call){kAccumulate, type, typed_scale, handle, rank}, shape, local, bases[rank]);
      for (int i = 0; i < segments(shape); ++i) {
        for (int byte = 0; byte < shape->count[0]; byte += element) {
          add(type, model + remote_offset(shape, i) + byte,
              scale * term(type, rank, local_offset(shape, i) + byte));
        }
      }
    }
  }
  ARMCI_Free_local(local);
}

void test_accumulates(void) {
  void* bases[kMaxRanks];
  char* model = ARMCI_Malloc_local(kSliceBytes);
  armci_hdl_t handle;
  allocate_zeros(bases, kSliceBytes);
  for (int type = ARMCI_ACC_INT; type <= ARMCI_ACC_DCP; ++type) {
    describe("accumulate of ARMCI's type %d", type);
    memset(model, 0, kSliceBytes);
    EXPECT(ARMCI_Put(model, bases[me], kSliceBytes, me) == 0);
    ARMCI_Barrier();
    // ARMCI copies the source unless the scale is 1.
    accumulate(type, number(type, 3, -2), type % 2 ? NULL : &handle, bases, model);
    accumulate(type, 1, type % 2 ? &handle : NULL, bases, model);
    expect_own_slice(bases[me], model);
  }
  ARMCI_Free_local(model);
  EXPECT(ARMCI_Free(bases[me]) == 0);
}

typedef struct {
  long a_long;
  double a_double;
  int an_int;
  float a_float;
  int payload, flag;
} Values;

void test_values(void) {
  const long large = 1L << 40;
  const int next = (me + 1) % ranks, previous = (me + ranks - 1) % ranks;
  void* bases[kMaxRanks];
  allocate_zeros(bases, sizeof(Values));
  Values *theirs = bases[next], *mine = bases[me];

  EXPECT(ARMCI_PutValueInt(-7 - me, &theirs->an_int, next) == 0);
  EXPECT(ARMCI_PutValueLong(large + me, &theirs->a_long, next) == 0);
  EXPECT(ARMCI_PutValueFloat(0.5F + (float)me, &theirs->a_float, next) == 0);
  EXPECT(ARMCI_PutValueDouble(0.1 + me, &theirs->a_double, next) == 0);
  int payload = 100 + me;
  EXPECT(ARMCI_Put_flag(&payload, &theirs->payload, sizeof payload, &theirs->flag, 1, next) == 0);

  EXPECT(ARMCI_GetValueInt(&theirs->an_int, next) == -7 - me);
  EXPECT(ARMCI_GetValueLong(&theirs->a_long, next) == large + me);
  EXPECT(ARMCI_GetValueFloat(&theirs->a_float, next) == 0.5F + (float)me);
  EXPECT(ARMCI_GetValueDouble(&theirs->a_double, next) == 0.1 + me);

  ARMCI_Barrier();
  EXPECT(mine->an_int == -7 - previous && mine->a_long == large + previous);
  EXPECT(mine->a_float == 0.5F + (float)previous && mine->a_double == 0.1 + previous);
  EXPECT(mine->payload == 100 + previous && mine->flag == 1);
  EXPECT(ARMCI_Free(mine) == 0);
}
