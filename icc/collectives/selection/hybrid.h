// The algorithms that see the group as a grid. Each gives its cheapest recipe for a problem, or
// none if the group lacks the shape for it.
#pragma once

#include <optional>

#include "icc/collectives/selection/recipe.h"

namespace icc::core {

// InterCom's hybrid: cut the vector along factors of the axes' lengths, cross what is left
// with a short algorithm, and come out again.
std::optional<Recipe> hybrid(const Problem& problem);

// Hybrids on equal shares of the vector. Each starts along another axis of a mesh.
std::optional<Recipe> multicolour(const Problem& problem);

// The same with whole axes as folded rings: the least volume, in the most rounds.
std::optional<Recipe> folded(const Problem& problem);

// Each lane has a mirror image, which goes round the rings of a torus the other way.
std::optional<Recipe> bidirectional(const Problem& problem);

// One allgather along each axis that it fits and a ring along any other, in one lane or several.
std::optional<Recipe> along_axes(const Problem& problem, const BuildingBlock& block);

// A bcast with variants, on nodes of several ranks. The root's node divides the vector, each of its
// ranks sends a part by another variant, and every node puts the parts together.
std::optional<Recipe> between_nodes(const Problem& problem, const BuildingBlock& block);

// Gather, scatter and all-to-all, one axis at a time. On a mesh an all-to-all may have lanes, each
// of which starts along another axis.
std::optional<Recipe> row_column(const Problem& problem);

// A short allreduce or a barrier: each row reduces to its first member, level by level, those
// combine, and each tells its row.
std::optional<Recipe> hierarchical(const Problem& problem);

// Whether the ranks share something that limits how many messages they can send: a node's network
// interface, or the link between two sockets.
bool should_follow_hierarchy(const Grid& grid, const Machine& machine);

}  // namespace icc::core
