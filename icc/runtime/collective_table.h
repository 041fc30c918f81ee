// The collectives' signatures, from which every form in the C interface and the drop-in is made.
//
// A row is X(Name, name, NAME, (parameters), (arguments), the buffers and root for CallBuilder).
// Whoever expands it defines the parameters' types. A reduction has an `op` and a `type`.
#pragma once

#define ICC_LIST(...) __VA_ARGS__

#define ICC_BARRIER(MOVEMENT) MOVEMENT(Barrier, barrier, BARRIER, (CommHandle comm), (comm))

// clang-format off
#define ICC_COUNTED_COLLECTIVES(MOVEMENT, REDUCTION) \
  MOVEMENT(Bcast, bcast, BCAST, \
    (ReceiveBuffer buffer, Count count, TypeHandle type, Rank root, CommHandle comm), \
    (buffer, count, type, root, comm), \
    elements(buffer, count, type), elements(buffer, count, type), root) \
  REDUCTION(Reduce, reduce, REDUCE, \
    (SendBuffer send, ReceiveBuffer receive, Count count, TypeHandle type, OpHandle op, \
     Rank root, CommHandle comm), \
    (send, receive, count, type, op, root, comm), \
    elements(send, count, type), elements(receive, count, type), root) \
  REDUCTION(Allreduce, allreduce, ALLREDUCE, \
    (SendBuffer send, ReceiveBuffer receive, Count count, TypeHandle type, OpHandle op, \
     CommHandle comm), \
    (send, receive, count, type, op, comm), \
    elements(send, count, type), elements(receive, count, type)) \
  MOVEMENT(Gather, gather, GATHER, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, \
     Rank root, CommHandle comm), \
    (send, send_count, send_type, receive, receive_count, receive_type, root, comm), \
    elements(send, send_count, send_type), equal_blocks(receive, receive_count, receive_type), \
    root) \
  MOVEMENT(Gatherv, gatherv, GATHERV, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Counts receive_counts, Displacements receive_displs, \
     TypeHandle receive_type, Rank root, CommHandle comm), \
    (send, send_count, send_type, receive, receive_counts, receive_displs, receive_type, root, comm), \
    elements(send, send_count, send_type), \
    listed_blocks(receive, receive_counts, receive_displs, receive_type), root) \
  MOVEMENT(Scatter, scatter, SCATTER, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, \
     Rank root, CommHandle comm), \
    (send, send_count, send_type, receive, receive_count, receive_type, root, comm), \
    equal_blocks(send, send_count, send_type), elements(receive, receive_count, receive_type), \
    root) \
  MOVEMENT(Scatterv, scatterv, SCATTERV, \
    (SendBuffer send, Counts send_counts, Displacements send_displs, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, \
     Rank root, CommHandle comm), \
    (send, send_counts, send_displs, send_type, receive, receive_count, receive_type, root, comm), \
    listed_blocks(send, send_counts, send_displs, send_type), \
    elements(receive, receive_count, receive_type), root) \
  MOVEMENT(Allgather, allgather, ALLGATHER, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, CommHandle comm), \
    (send, send_count, send_type, receive, receive_count, receive_type, comm), \
    elements(send, send_count, send_type), equal_blocks(receive, receive_count, receive_type)) \
  MOVEMENT(Allgatherv, allgatherv, ALLGATHERV, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Counts receive_counts, Displacements receive_displs, \
     TypeHandle receive_type, CommHandle comm), \
    (send, send_count, send_type, receive, receive_counts, receive_displs, receive_type, comm), \
    elements(send, send_count, send_type), \
    listed_blocks(receive, receive_counts, receive_displs, receive_type)) \
  REDUCTION(Reduce_scatter_block, reduce_scatter_block, REDUCE_SCATTER_BLOCK, \
    (SendBuffer send, ReceiveBuffer receive, Count count, TypeHandle type, OpHandle op, \
     CommHandle comm), \
    (send, receive, count, type, op, comm), \
    equal_blocks(send, count, type), elements(receive, count, type)) \
  REDUCTION(Reduce_scatter, reduce_scatter, REDUCE_SCATTER, \
    (SendBuffer send, ReceiveBuffer receive, Counts counts, TypeHandle type, OpHandle op, \
     CommHandle comm), \
    (send, receive, counts, type, op, comm), \
    packed_blocks(send, counts, type), own_block(receive, counts, type)) \
  MOVEMENT(Alltoall, alltoall, ALLTOALL, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, CommHandle comm), \
    (send, send_count, send_type, receive, receive_count, receive_type, comm), \
    equal_blocks(send, send_count, send_type), equal_blocks(receive, receive_count, receive_type)) \
  MOVEMENT(Alltoallv, alltoallv, ALLTOALLV, \
    (SendBuffer send, Counts send_counts, Displacements send_displs, TypeHandle send_type, \
     ReceiveBuffer receive, Counts receive_counts, Displacements receive_displs, \
     TypeHandle receive_type, CommHandle comm), \
    (send, send_counts, send_displs, send_type, receive, receive_counts, \
     receive_displs, receive_type, comm), \
    listed_blocks(send, send_counts, send_displs, send_type), \
    listed_blocks(receive, receive_counts, receive_displs, receive_type)) \
  REDUCTION(Scan, scan, SCAN, \
    (SendBuffer send, ReceiveBuffer receive, Count count, TypeHandle type, OpHandle op, \
     CommHandle comm), \
    (send, receive, count, type, op, comm), \
    elements(send, count, type), elements(receive, count, type)) \
  REDUCTION(Exscan, exscan, EXSCAN, \
    (SendBuffer send, ReceiveBuffer receive, Count count, TypeHandle type, OpHandle op, \
     CommHandle comm), \
    (send, receive, count, type, op, comm), \
    elements(send, count, type), elements(receive, count, type))

// Only MPI has this one.
#define ICC_ALLTOALLW(MOVEMENT) \
  MOVEMENT(Alltoallw, alltoallw, ALLTOALLW, \
    (SendBuffer send, Counts send_counts, Displacements send_displs, TypeHandles send_types, \
     ReceiveBuffer receive, Counts receive_counts, Displacements receive_displs, \
     TypeHandles receive_types, CommHandle comm), \
    (send, send_counts, send_displs, send_types, receive, receive_counts, \
     receive_displs, receive_types, comm), \
    typed_blocks(send, send_counts, send_displs, send_types), \
    typed_blocks(receive, receive_counts, receive_displs, receive_types))

// Only MPI has these, and the drop-in only counts them.
#define ICC_NEIGHBOURHOOD(MOVEMENT) \
  MOVEMENT(Neighbor_allgather, neighbor_allgather, NEIGHBOR_ALLGATHER, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, CommHandle comm), \
    (send, send_count, send_type, receive, receive_count, receive_type, comm), \
    elements(send, send_count, send_type), equal_blocks(receive, receive_count, receive_type)) \
  MOVEMENT(Neighbor_allgatherv, neighbor_allgatherv, NEIGHBOR_ALLGATHERV, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Counts receive_counts, Displacements receive_displs, \
     TypeHandle receive_type, CommHandle comm), \
    (send, send_count, send_type, receive, receive_counts, receive_displs, receive_type, comm), \
    elements(send, send_count, send_type), \
    listed_blocks(receive, receive_counts, receive_displs, receive_type)) \
  MOVEMENT(Neighbor_alltoall, neighbor_alltoall, NEIGHBOR_ALLTOALL, \
    (SendBuffer send, Count send_count, TypeHandle send_type, \
     ReceiveBuffer receive, Count receive_count, TypeHandle receive_type, CommHandle comm), \
    (send, send_count, send_type, receive, receive_count, receive_type, comm), \
    equal_blocks(send, send_count, send_type), equal_blocks(receive, receive_count, receive_type)) \
  MOVEMENT(Neighbor_alltoallv, neighbor_alltoallv, NEIGHBOR_ALLTOALLV, \
    (SendBuffer send, Counts send_counts, Displacements send_displs, TypeHandle send_type, \
     ReceiveBuffer receive, Counts receive_counts, Displacements receive_displs, \
     TypeHandle receive_type, CommHandle comm), \
    (send, send_counts, send_displs, send_type, receive, receive_counts, \
     receive_displs, receive_type, comm), \
    listed_blocks(send, send_counts, send_displs, send_type), \
    listed_blocks(receive, receive_counts, receive_displs, receive_type))

#define ICC_NEIGHBOR_ALLTOALLW(MOVEMENT) \
  MOVEMENT(Neighbor_alltoallw, neighbor_alltoallw, NEIGHBOR_ALLTOALLW, \
    (SendBuffer send, Counts send_counts, WideDisplacements send_displs, TypeHandles send_types, \
     ReceiveBuffer receive, Counts receive_counts, WideDisplacements receive_displs, \
     TypeHandles receive_types, CommHandle comm), \
    (send, send_counts, send_displs, send_types, receive, receive_counts, \
     receive_displs, receive_types, comm), \
    typed_blocks(send, send_counts, send_displs, send_types), \
    typed_blocks(receive, receive_counts, receive_displs, receive_types))
// clang-format on
