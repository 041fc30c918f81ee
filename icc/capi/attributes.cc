#include "icc/capi/attributes.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "icc/base/immortal.h"
#include "icc/capi/comm_handle.h"
#include "icc/capi/errors.h"

namespace icc::core {

struct Keyval {
  long number;
  iCC_g_Copy_function* copy;
  iCC_g_Delete_function* erase;
  void* extra_state;
};

namespace {

// A key keeps its number until the program has freed it and no attribute uses it.
class KeyTable {
 public:
  long create(iCC_g_Copy_function* copy, iCC_g_Delete_function* erase, void* extra_state) {
    const std::lock_guard lock(mutex_);
    const long number =
        std::ranges::find_if(slots_, [](const Slot& slot) { return slot.key.expired(); }) -
        slots_.begin();
    if (number == std::ssize(slots_)) slots_.emplace_back();
    const auto key = std::make_shared<const Keyval>(Keyval{number, copy, erase, extra_state});
    slots_[number] = {key, key};
    return number;
  }

  std::shared_ptr<const Keyval> find(long number) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<const Keyval> key = slot(number).key.lock();
    if (key == nullptr) refuse(number);
    return key;
  }

  void free(long number) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(slot(number).programs_reference, nullptr) == nullptr) refuse(number);
  }

 private:
  struct Slot {
    std::weak_ptr<const Keyval> key;
    std::shared_ptr<const Keyval> programs_reference;
  };

  [[noreturn]] static void refuse(long number) {
    fail(Code::argument, "keyval is " + std::to_string(number) +
                             "; pass one from iCC_g_Keyval_create that has not been freed");
  }

  Slot& slot(long number) {
    if (number < 0 || number >= std::ssize(slots_)) refuse(number);
    return slots_[number];
  }

  std::mutex mutex_;
  std::vector<Slot> slots_;
};

constinit Immortal<KeyTable> key_table;

void check_callback(long status, const char* kind, const Keyval& key) {
  if (status == iCC_g_OK) return;
  fail(std::in_range<int>(status) ? static_cast<Code>(status) : Code::argument,
       std::string("the ") + kind + " callback of keyval " + std::to_string(key.number) +
           " returned " + std::to_string(status) + "; it must return iCC_g_OK");
}

}  // namespace

bool Attributes::contains(const Keyval& key) const {
  return std::ranges::any_of(keys_, [&](const auto& held) { return held.get() == &key; });
}

void Attributes::put(comm_struct& comm, const std::shared_ptr<const Keyval>& key, void* value) {
  erase(comm, *key);
  if (key->number >= std::ssize(values_)) values_.resize(key->number + 1);
  comm.attrib = values_.data();
  keys_.push_back(key);
  values_[key->number] = value;
}

void Attributes::erase(comm_struct& comm, const Keyval& key) {
  if (!contains(key)) return;
  if (key.erase != nullptr) {
    check_callback(key.erase(&comm, key.number, values_[key.number], key.extra_state), "delete",
                   key);
  }
  forget(key);
}

void Attributes::forget(const Keyval& key) {
  values_[key.number] = nullptr;
  std::erase_if(keys_, [&](const auto& held) { return held.get() == &key; });
}

void Attributes::copy(comm_struct& comm, Attributes& copies, comm_struct& duplicate) const {
  const auto keys = keys_;  // A callback may put or delete attributes.
  for (const auto& key : keys) {
    if (key->copy == nullptr || !contains(*key)) continue;
    void* value = nullptr;
    long keep = FALSE;
    check_callback(key->copy(&comm, key->number, key->extra_state, values_[key->number],
                             static_cast<void*>(&value), &keep),
                   "copy", *key);
    if (keep != FALSE) copies.put(duplicate, key, value);
  }
}

void Attributes::clear(comm_struct& comm) {
  while (!empty()) {
    const auto key = keys_.back();  // A callback may free it.
    erase(comm, *key);
  }
}

void Attributes::discard(comm_struct& comm) noexcept {
  while (!empty()) {
    const auto key = keys_.back();
    if (guarded("deleting an attribute", [&] { erase(comm, *key); }) != iCC_g_OK) forget(*key);
  }
}

}  // namespace icc::core

using namespace icc::core;

long iCC_g_DUP_FN(iCC_g_Comm /*comm*/, long /*keyval*/, void* /*extra_state*/, void* value_in,
                  void* value_out, long* flag) {
  return guarded(__func__, [&] {
    void*& copy = required(static_cast<void**>(value_out), "value_out");
    required(flag, "flag") = TRUE;
    copy = value_in;
  });
}

long iCC_g_Keyval_create(iCC_g_Copy_function* copy_fn, iCC_g_Delete_function* delete_fn,
                         long* keyval, void* extra_state) {
  return guarded(__func__, [&] {
    long& number = required(keyval, "keyval");
    number = key_table.value.create(copy_fn, delete_fn, extra_state);
  });
}

long iCC_g_Keyval_free(long* keyval) {
  return guarded(__func__, [&] {
    key_table.value.free(required(keyval, "keyval"));
    *keyval = iCC_g_KEYVAL_INVALID;
  });
}

long iCC_g_Attr_put(iCC_g_Comm comm, long keyval, void* value) {
  return guarded(__func__, [&] {
    Comm& holder = comm_of(comm);
    holder.attributes.put(holder, key_table.value.find(keyval), value);
  });
}

long iCC_g_Attr_get(iCC_g_Comm comm, long keyval, void* value, long* flag) {
  return guarded(__func__, [&] {
    const Comm& holder = comm_of(comm);
    const bool found = holder.attributes.contains(*key_table.value.find(keyval));
    if (value == nullptr) fail_null("value");
    required(flag, "flag") = found ? TRUE : FALSE;
    // The program's variable may be a pointer of any type.
    if (found) std::memcpy(value, static_cast<const void*>(&holder.attrib[keyval]), sizeof(void*));
  });
}

long iCC_g_Attr_delete(iCC_g_Comm comm, long keyval) {
  return guarded(__func__, [&] {
    Comm& holder = comm_of(comm);
    holder.attributes.erase(holder, *key_table.value.find(keyval));
  });
}
