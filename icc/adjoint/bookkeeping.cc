// The stores of requests and windows. They call no MPI.
#include "icc/adjoint/bookkeeping.h"

#include <array>
#include <cstddef>
#include <list>
#include <string>
#include <unordered_map>

#include "ampi/registries.h"
#include "icc/adjoint/registration.h"

namespace icc::ampi {
namespace {

// Holds copies, each under kKeys keys that need not be unique. A copy waits in one queue per key
// and knows its place in each, so that every operation takes constant time.
template <typename Value, typename Key, std::size_t kKeys>
class KeyedStore {
 public:
  void put(const Value& value, const std::array<Key, kKeys>& keys) {
    auto* entry = new Entry{value, keys, {}};
    for (std::size_t i = 0; i < kKeys; ++i) {
      Queue& queue = queues_[i][keys[i]];
      entry->places[i] = queue.insert(queue.end(), entry);
    }
  }

  // Copies out the oldest value that has this as its key number `which`. False if there is none.
  bool fetch(std::size_t which, Key key, bool remove, Value& value) {
    const auto found = queues_[which].find(key);
    if (found == queues_[which].end()) return false;
    return fetch(found->second.front(), remove, value);
  }

  // The same for any value that passes the test, in linear time.
  template <typename Test>
  bool fetch_if(Test test, bool remove, Value& value) {
    for (const auto& [key, queue] : queues_[0]) {
      for (Entry* entry : queue) {
        if (test(entry->value)) return fetch(entry, remove, value);
      }
    }
    return false;
  }

 private:
  struct Entry;
  using Queue = std::list<Entry*>;

  struct Entry {
    Value value;
    std::array<Key, kKeys> keys;
    std::array<typename Queue::iterator, kKeys> places;
  };

  bool fetch(Entry* entry, bool remove, Value& value) {
    value = entry->value;
    if (remove) erase(entry);
    return true;
  }

  void erase(Entry* entry) {
    for (std::size_t i = 0; i < kKeys; ++i) {
      const auto found = queues_[i].find(entry->keys[i]);
      found->second.erase(entry->places[i]);
      if (found->second.empty()) queues_[i].erase(found);
    }
    delete entry;
  }

  std::array<std::unordered_map<Key, Queue>, kKeys> queues_;
};

// The stores are never destroyed, because exit handlers may use them.

auto& stored_requests() {
  static auto* store = new KeyedStore<AMPI_Request_S, MPI_Request, 2>;
  return *store;
}

auto& stored_windows() {
  static auto* store = new KeyedStore<AMPI_Win, MPI_Win*, 1>;
  return *store;
}

void fetch_stored_request(const char* function, MPI_Request* handle, AMPI_Request_S* request,
                          bool traced, bool remove) {
  fatal_on_failure(function, [&] {
    if (stored_requests().fetch(traced ? 1 : 0, required(handle, "request"), remove,
                                required(request, "ampiRequest"))) {
      return;
    }
    throw UsageError(MPI_ERR_REQUEST,
                     std::string("unknown request: none is stored with this ") +
                         (traced ? "tracedRequest" : "plainRequest") +
                         "; store it with BK_AMPI_put_AMPI_Request, and get it only once");
  });
}

void fetch_stored_window(const char* function, MPI_Win* key, AMPI_Win* window, bool remove) {
  fatal_on_failure(function, [&] {
    if (stored_windows().fetch(0, key, remove, required(window, "ampiWin"))) return;
    // Copies share *plainWindow, which may have been set since.
    const auto has_key_now = [&](const AMPI_Win& stored) { return *stored.plainWindow == key; };
    if (stored_windows().fetch_if(has_key_now, remove, *window)) return;
    throw UsageError(MPI_ERR_WIN,
                     "unknown window: none is stored with this *plainWindow; store it with "
                     "BK_AMPI_put_AMPI_Win, and get it only once");
  });
}

}  // namespace

bool take_stored_request(MPI_Request plain, AMPI_Request_S& request) {
  return stored_requests().fetch(0, plain, /*remove=*/true, request);
}

void forget_stored_window(MPI_Win* plain) {
  AMPI_Win unwanted;
  stored_windows().fetch(0, plain, /*remove=*/true, unwanted);
}

}  // namespace icc::ampi

using namespace icc::ampi;

void BK_AMPI_put_AMPI_Request(AMPI_Request_S* ampi_request) {
  fatal_on_failure(__func__, [&] {
    const AMPI_Request_S& request = required(ampi_request, "ampiRequest");
    stored_requests().put(request, {request.plainRequest, request.tracedRequest});
  });
}

void BK_AMPI_get_AMPI_Request(MPI_Request* request, AMPI_Request_S* ampi_request, int traced) {
  fetch_stored_request(__func__, request, ampi_request, traced != 0, /*remove=*/true);
}

void BK_AMPI_read_AMPI_Request(MPI_Request* request, AMPI_Request_S* ampi_request, int traced) {
  fetch_stored_request(__func__, request, ampi_request, traced != 0, /*remove=*/false);
}

void BK_AMPI_put_AMPI_Win(AMPI_Win* ampi_win) {
  fatal_on_failure(__func__, [&] {
    const AMPI_Win& window = required(ampi_win, "ampiWin");
    stored_windows().put(window, {required(window.plainWindow, "plainWindow")});
  });
}

void BK_AMPI_get_AMPI_Win(MPI_Win* win, AMPI_Win* ampi_win) {
  fetch_stored_window(__func__, win, ampi_win, /*remove=*/true);
}

void BK_AMPI_read_AMPI_Win(MPI_Win* win, AMPI_Win* ampi_win) {
  fetch_stored_window(__func__, win, ampi_win, /*remove=*/false);
}
