// The C interface's sends, receives and probes.
#include <string>

#include "iCC_group.h"
#include "icc/capi/datatypes.h"
#include "icc/capi/message_forms.h"
#include "icc/cpp/bridge.h"

namespace icc::core {
namespace {

// One side of a call, as the program gave it.
struct MessageArguments {
  const void* buffer;
  long count;
  iCC_g_Datatype type;
  long rank;
  long tag;
};

int checked_peer(const Comm& comm, long rank, bool is_send) {
  if (rank == kNoRank || (rank == kAnySource && !is_send)) return static_cast<int>(rank);
  return first_peer_of(comm) + checked_rank(rank, static_cast<int>(comm.group->nlist),
                                            is_send ? "the destination" : "the source");
}

int checked_tag(long tag, bool is_send) {
  if ((tag < 0 || tag > iCC_g_TAG_UB) && (is_send || tag != kAnyTag)) {
    fail(Code::argument, "the tag is " + std::to_string(tag) + "; pass one from 0 to " +
                             std::to_string(iCC_g_TAG_UB));
  }
  return static_cast<int>(tag);
}

Message checked(const Comm& comm, const MessageArguments& side, bool is_send) {
  return message_of(is_send, side.buffer, side.count, side.type,
                    checked_peer(comm, side.rank, is_send), checked_tag(side.tag, is_send));
}

auto sending(const MessageArguments& send) {
  return [=](const Comm& comm, MessageList& list) { list.add(checked(comm, send, true)); };
}

auto receiving(const MessageArguments& receive, iCC_g_Status* status) {
  return [=](const Comm& comm, MessageList& list) {
    list.add(checked(comm, receive, false));
    list.report_to(status, comm);
  };
}

auto exchanging(const MessageArguments& send, const MessageArguments& receive,
                iCC_g_Status* status) {
  return [=](const Comm& comm, MessageList& list) {
    list.add_pair(checked(comm, receive, false), checked(comm, send, true));
    list.report_to(status, comm);
  };
}

Message probe_of(const Comm& comm, iCC_g_Datatype type, long source, long tag) {
  return checked(comm, {nullptr, 0, type, source, tag}, false);
}

void receive_resized(const detail::Resizable& out, iCC_g_Datatype type, long source, long tag,
                     iCC_g_Comm handle, iCC_g_Status* status) {
  const Comm& comm = comm_of(handle);
  Message receive = probe_of(comm, type, source, tag);
  UnexpectedMessage* const claimed = comm.communicator->mailbox().claim(receive);
  const auto take = [&] {
    const auto describe = [&](const Comm&, MessageList& list) {
      list.add(receive);
      list.report_to(status, comm);
    };
    return started_messages(handle, describe, claimed);
  };
  const long count = receive.status.bytes / receive.element_size;
  try {
    receive.memory = out.resize(out.container, count);
  } catch (...) {
    shielded("", [&] { take()->wait(); });  // Declines it, so that its sender does not wait.
    throw;
  }
  receive.bytes = count * receive.element_size;
  take()->wait();
}

}  // namespace
}  // namespace icc::core

using namespace icc::core;

long iCC_g_Send(const void* buffer, long count, iCC_g_Datatype type, long dest, long tag,
                iCC_g_Comm comm) {
  return run_messages(__func__, comm, sending({buffer, count, type, dest, tag}));
}

long iCC_g_Isend(const void* buffer, long count, iCC_g_Datatype type, long dest, long tag,
                 iCC_g_Comm comm, iCC_g_Request* request) {
  return start_messages(__func__, comm, sending({buffer, count, type, dest, tag}), request);
}

long iCC_g_Recv(void* buffer, long count, iCC_g_Datatype type, long source, long tag,
                iCC_g_Comm comm, iCC_g_Status* status) {
  return run_messages(__func__, comm, receiving({buffer, count, type, source, tag}, status));
}

long iCC_g_Irecv(void* buffer, long count, iCC_g_Datatype type, long source, long tag,
                 iCC_g_Comm comm, iCC_g_Status* status, iCC_g_Request* request) {
  return start_messages(__func__, comm, receiving({buffer, count, type, source, tag}, status),
                        request);
}

long iCC_g_Sendrecv(const void* send, long send_count, iCC_g_Datatype send_type, long dest,
                    long send_tag, void* recv, long recv_count, iCC_g_Datatype recv_type,
                    long source, long recv_tag, iCC_g_Comm comm, iCC_g_Status* status) {
  return run_messages(__func__, comm,
                      exchanging({send, send_count, send_type, dest, send_tag},
                                 {recv, recv_count, recv_type, source, recv_tag}, status));
}

long iCC_g_Isendrecv(const void* send, long send_count, iCC_g_Datatype send_type, long dest,
                     long send_tag, void* recv, long recv_count, iCC_g_Datatype recv_type,
                     long source, long recv_tag, iCC_g_Comm comm, iCC_g_Status* status,
                     iCC_g_Request* request) {
  return start_messages(__func__, comm,
                        exchanging({send, send_count, send_type, dest, send_tag},
                                   {recv, recv_count, recv_type, source, recv_tag}, status),
                        request);
}

long iCC_g_Probe(iCC_g_Datatype type, long source, long tag, iCC_g_Comm handle,
                 iCC_g_Status* status) {
  return guarded(__func__, [&] {
    const Comm& comm = comm_of(handle);
    Message receive = probe_of(comm, type, source, tag);
    comm.communicator->mailbox().probe(receive);
    if (status != nullptr) *status = status_of(receive, first_peer_of(comm));
  });
}

long iCC_g_Iprobe(iCC_g_Datatype type, long source, long tag, iCC_g_Comm handle, long* flag,
                  iCC_g_Status* status) {
  return guarded(__func__, [&] {
    const Comm& comm = comm_of(handle);
    Message receive = probe_of(comm, type, source, tag);
    long& has_come = required(flag, "flag");
    has_come = comm.communicator->mailbox().try_probe(receive) ? TRUE : FALSE;
    if (has_come == TRUE && status != nullptr) *status = status_of(receive, first_peer_of(comm));
  });
}

long iCC_g_Cancel(iCC_g_Request* request, long* flag) {
  return guarded(__func__, [&] {
    const iCC_g_Request handle = required(request, "the handle's address");
    long& is_cancelled = required(flag, "flag");
    is_cancelled = handle != iCC_g_REQUEST_NULL && request_of(handle).cancel() ? TRUE : FALSE;
  });
}

long iCC_detail_receive_resized(const icc::detail::Resizable* out, iCC_g_Datatype type, long source,
                                long tag, iCC_g_Comm comm, iCC_g_Status* status) {
  return guarded("iCC_g_Recv", [&] { receive_resized(*out, type, source, tag, comm, status); });
}
