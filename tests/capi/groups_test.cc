// Groups, their public fields, and attributes.
#include <climits>
#include <cstdlib>
#include <new>
#include <string_view>

#include "tests/capi/fixture.h"

namespace icc::test {
namespace {

using Groups = Interface;

// The members of a new group, which is then freed.
Longs take(iCC_g_Group& group) {
  Longs ranks = members(group);
  EXPECT_OK(iCC_g_Group_free(&group));
  EXPECT_EQ(group, iCC_g_GROUP_NULL);
  return ranks;
}

TEST_F(Groups, PredefinedHandles) {
  EXPECT_EQ(members(world->group), counting<long>(size));
  EXPECT_EQ(world->source, rank);
  EXPECT_EQ(world->inter_flag, FALSE);
  EXPECT_EQ(world->local_group, iCC_g_GROUP_NULL);
  EXPECT_EQ(members(iCC_g_COMM_SELF->group), Longs{rank});
  EXPECT_EQ(liveness_check(iCC_g_COMM_SELF), Longs{rank});
  EXPECT_EQ(iCC_g_GROUP_EMPTY->nlist, 0);
  EXPECT_EQ(iCC_g_GROUP_EMPTY->mypos, iCC_g_UNDEFINED);
  EXPECT_EQ(group_of({}), iCC_g_GROUP_EMPTY);
}

TEST_F(Groups, FieldsOnATwoByThreeMesh) {
  const char* topology = std::getenv("ICC_TOPOLOGY");
  if (topology == nullptr || std::string_view(topology) != "mesh:2x3") GTEST_SKIP();
  struct View {
    long mypos;
    Longs row;
    long mypos_row;
    Longs rdiv;
    Longs column;
    long mypos_col;
    Longs cdiv;
  };
  const long none = iCC_g_UNDEFINED;
  const View expected = std::vector<View>{
      {none, {1}, none, {1}, {3}, none, {1}},       {1, {1}, 0, {1}, {1, 4}, 0, {1, 2}},
      {none, {1}, none, {1}, {5}, none, {1}},       {2, {5, 3, 4}, 1, {1, 3}, {3}, 0, {1}},
      {3, {5, 3, 4}, 2, {1, 3}, {1, 4}, 1, {1, 2}}, {0, {5, 3, 4}, 0, {1, 3}, {5}, 0, {1}},
  }[rank];
  iCC_g_Group group = group_of({5, 1, 3, 4});
  EXPECT_EQ(group->mypos, expected.mypos);
  EXPECT_EQ(Longs(group->div, group->div + group->ndiv), (Longs{1, 2, 4}));
  EXPECT_EQ(Longs(group->rowlist, group->rowlist + group->nrowlist), expected.row);
  EXPECT_EQ(group->mypos_row, expected.mypos_row);
  EXPECT_EQ(Longs(group->rdiv, group->rdiv + group->nrdiv), expected.rdiv);
  EXPECT_EQ(Longs(group->collist, group->collist + group->ncollist), expected.column);
  EXPECT_EQ(group->mypos_col, expected.mypos_col);
  EXPECT_EQ(Longs(group->cdiv, group->cdiv + group->ncdiv), expected.cdiv);
  EXPECT_EQ(take(group), (Longs{5, 1, 3, 4}));
}

TEST_F(Groups, ACommunicatorKeepsItsGroupAlive) {
  iCC_g_Group group = group_of(counting<long>(size));
  EXPECT_EQ(group->ref, 1);
  iCC_g_Comm comm = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_create(world, group, &comm));
  EXPECT_EQ(group->ref, 2);
  take(group);
  ASSERT_OK(iCC_g_Comm_group(comm, &group));
  EXPECT_OK(iCC_g_Comm_free(&comm));
  EXPECT_EQ(group->ref, 1);
  EXPECT_EQ(take(group), counting<long>(size));
}

TEST_F(Groups, SetOperations) {
  if (size < 5) GTEST_SKIP();
  iCC_g_Group first = group_of({4, 0, 3, 1});
  iCC_g_Group second = group_of({1, 2, 4});
  iCC_g_Group made = iCC_g_GROUP_NULL;
  ASSERT_OK(iCC_g_Group_union(first, second, &made));
  EXPECT_EQ(take(made), (Longs{4, 0, 3, 1, 2}));
  ASSERT_OK(iCC_g_Group_intersection(first, second, &made));
  EXPECT_EQ(take(made), (Longs{4, 1}));
  ASSERT_OK(iCC_g_Group_difference(first, second, &made));
  EXPECT_EQ(take(made), (Longs{0, 3}));
  ASSERT_OK(iCC_g_Group_difference(first, first, &made));
  EXPECT_EQ(made, iCC_g_GROUP_EMPTY);
  EXPECT_EQ(take(made), Longs{});

  Longs ranks = {2, 0};
  ASSERT_OK(iCC_g_Group_incl(first, 2, ranks.data(), &made));
  EXPECT_EQ(take(made), (Longs{3, 4}));
  ASSERT_OK(iCC_g_Group_excl(first, 2, ranks.data(), &made));
  EXPECT_EQ(take(made), (Longs{0, 1}));
  long ranges[][3] = {{3, 0, -2}, {2, LONG_MAX, LONG_MAX}};
  ASSERT_OK(iCC_g_Group_range_incl(first, 2, ranges, &made));
  EXPECT_EQ(take(made), (Longs{1, 0, 3}));
  ASSERT_OK(iCC_g_Group_range_excl(first, 2, ranges, &made));
  EXPECT_EQ(take(made), Longs{4});

  ASSERT_OK(iCC_g_Group_translate_ranks(first, 2, ranks.data(), second, ranks.data()));
  EXPECT_EQ(ranks, (Longs{iCC_g_UNDEFINED, 2}));
  long value = 0;
  EXPECT_OK(iCC_g_Group_size(second, &value));
  EXPECT_EQ(value, 3);
  EXPECT_OK(iCC_g_Group_rank(second, &value));
  EXPECT_EQ(value, rank == 1 ? 0 : rank == 2 ? 1 : rank == 4 ? 2 : iCC_g_UNDEFINED);
  for (const auto& [others, expected] : {std::pair{Longs{1, 2, 4}, iCC_g_IDENT},
                                         {{4, 1, 2}, iCC_g_SIMILAR},
                                         {{1, 2, 3}, iCC_g_UNEQUAL},
                                         {{1, 2}, iCC_g_UNEQUAL}}) {
    made = group_of(others);
    EXPECT_OK(iCC_g_Group_compare(second, made, &value));
    EXPECT_EQ(value, expected);
    take(made);
  }
  take(first);
  take(second);
}

TEST_F(Groups, BadArgumentsWriteNothing) {
  iCC_g_Group all = world->group;
  iCC_g_Group made = all;
  Longs twice = {0, 0};
  Longs outside = {0, size};
  long wide = 1L << 32;
  EXPECT_ERROR(GROUP_NULL, iCC_g_Group_incl(iCC_g_GROUP_NULL, 1, twice.data(), &made));
  EXPECT_ERROR(GROUP_NULL, iCC_g_Group_union(all, iCC_g_GROUP_NULL, &made));
  EXPECT_ERROR(GROUP_EMPTY, iCC_g_Group_incl(iCC_g_GROUP_EMPTY, 1, twice.data(), &made));
  EXPECT_ERROR(MYPOS, iCC_g_Group_incl(all, 2, twice.data(), &made));
  EXPECT_ERROR(MYPOS, iCC_g_Group_excl(all, 2, outside.data(), &made));
  EXPECT_ERROR(MYPOS, iCC_g_Group_incl(all, 1, &wide, &made));
  EXPECT_ERROR(COUNT, iCC_g_Group_incl(all, -1, twice.data(), &made));
  EXPECT_ERROR(NULL, iCC_g_Group_incl(all, 1, nullptr, &made));
  EXPECT_ERROR(NULL, iCC_g_Group_incl(all, 1, twice.data(), nullptr));
  long ranges[][3] = {{0, 0, 0}, {0, LONG_MAX, 1}};
  EXPECT_ERROR(ARGUMENT, iCC_g_Group_range_incl(all, 1, ranges, &made));
  EXPECT_ERROR(MYPOS, iCC_g_Group_range_excl(all, 1, ranges + 1, &made));
  EXPECT_EQ(made, all);

  Longs translated = {-7, -7};
  EXPECT_ERROR(MYPOS, iCC_g_Group_translate_ranks(all, 2, outside.data(), all, translated.data()));
  EXPECT_EQ(translated, (Longs{-7, -7}));
  EXPECT_ERROR(NULL, iCC_g_Group_size(all, nullptr));
  EXPECT_ERROR(NULL, iCC_g_Group_free(nullptr));
  made = iCC_g_GROUP_NULL;
  EXPECT_ERROR(GROUP_NULL, iCC_g_Group_free(&made));
  EXPECT_ERROR(ARGUMENT, iCC_g_Group_free(&iCC_g_GROUP_EMPTY));
}

class Attributes : public Interface {
 protected:
  void SetUp() override {
    Interface::SetUp();
    ASSERT_OK(iCC_g_Comm_dup(world, &comm));
  }

  // A key whose delete callback notes the value in `deleted`, and returns `delete_status`.
  long make_key(iCC_g_Copy_function* copy) {
    const auto note = [](iCC_g_Comm, long, void* value, void* extra_state) {
      auto& test = *static_cast<Attributes*>(extra_state);
      test.deleted.push_back(*static_cast<int*>(value));
      return test.delete_status;
    };
    long key = iCC_g_KEYVAL_INVALID;
    EXPECT_OK(iCC_g_Keyval_create(copy, note, &key, this));
    return key;
  }

  static int* get(iCC_g_Comm holder, long key) {
    int* value = nullptr;
    long found = -1;
    EXPECT_OK(iCC_g_Attr_get(holder, key, static_cast<void*>(&value), &found));
    EXPECT_EQ(found, value != nullptr);
    return value;
  }

  iCC_g_Comm comm = iCC_g_COMM_NULL;
  int one = 1;
  int two = 2;
  Ints deleted;
  long delete_status = iCC_g_OK;
};

TEST_F(Attributes, PutReplaceAndDelete) {
  long key = make_key(iCC_g_NULL_COPY_FN);
  EXPECT_EQ(get(comm, key), nullptr);
  EXPECT_OK(iCC_g_Attr_put(comm, key, &one));
  EXPECT_OK(iCC_g_Attr_put(comm, key, &two));
  EXPECT_EQ(get(comm, key), &two);
  EXPECT_EQ(comm->attrib[key], &two);
  EXPECT_EQ(get(world, key), nullptr);
  EXPECT_OK(iCC_g_Attr_delete(comm, key));
  EXPECT_EQ(get(comm, key), nullptr);
  EXPECT_OK(iCC_g_Comm_free(&comm));
  EXPECT_EQ(deleted, (Ints{1, 2}));

  long stale = key;
  EXPECT_OK(iCC_g_Keyval_free(&key));
  EXPECT_EQ(key, iCC_g_KEYVAL_INVALID);
  EXPECT_ERROR(ARGUMENT, iCC_g_Attr_put(world, stale, &one));
  EXPECT_ERROR(ARGUMENT, iCC_g_Attr_delete(world, key));
  EXPECT_ERROR(ARGUMENT, iCC_g_Keyval_free(&stale));
}

TEST_F(Attributes, DuplicatesCopyAndOutliveTheKey) {
  long copied = make_key(iCC_g_DUP_FN);
  const long dropped = make_key(iCC_g_NULL_COPY_FN);
  EXPECT_OK(iCC_g_Attr_put(comm, copied, &one));
  EXPECT_OK(iCC_g_Attr_put(comm, dropped, &two));
  iCC_g_Comm copy = iCC_g_COMM_NULL;
  ASSERT_OK(iCC_g_Comm_dup(comm, &copy));
  EXPECT_EQ(get(copy, copied), &one);
  EXPECT_EQ(get(copy, dropped), nullptr);
  const long number = copied;
  EXPECT_OK(iCC_g_Keyval_free(&copied));
  EXPECT_NE(make_key(iCC_g_DUP_FN), number);
  EXPECT_OK(iCC_g_Comm_free(&comm));
  EXPECT_OK(iCC_g_Comm_free(&copy));
  EXPECT_EQ(deleted, (Ints{2, 1, 1}));
}

TEST_F(Attributes, CallbacksThatFail) {
  const long key = make_key(
      [](iCC_g_Comm, long, void*, void*, void*, long*) -> long { throw std::bad_alloc(); });
  if (rank == last) {
    EXPECT_OK(iCC_g_Attr_put(comm, key, &one));
    delete_status = 99;
    EXPECT_EQ(iCC_g_Comm_free(&comm), 99);
    EXPECT_EQ(get(comm, key), &one);
    delete_status = iCC_g_OK;
  }
  iCC_g_Comm copy = world;
  EXPECT_ERROR(MALLOC, iCC_g_Comm_dup(comm, &copy));
  EXPECT_EQ(copy, world);
  EXPECT_OK(iCC_g_Comm_free(&comm));
}

}  // namespace
}  // namespace icc::test
