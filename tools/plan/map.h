// Draws the machine once, with a load on its links.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "tools/plan/canvas.h"
#include "tools/plan/links.h"

namespace icc::plan {

// Seven of Okabe and Ito's colours and five of Paul Tol's, which stay distinct to colour-blind
// readers.
inline constexpr std::array<std::string_view, core::kMaxLanes> kLaneColours = {
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#f0e442", "#332288", "#117733", "#882255", "#999933", "#aa4499"};

class Map {
 public:
  Map(const Fabric& fabric, std::optional<int> root_rank);

  Point size() const;
  bool has_numbers() const;

  void draw_step(const Loads& loads, Canvas& canvas) const { draw(loads, false, canvas); }

  // Without lanes, and with the busiest links marked.
  void draw_total(const Loads& loads, Canvas& canvas) const { draw(loads, true, canvas); }

 private:
  // Where a link runs. Its arrows keep to the right of that line.
  struct Track {
    Point from;
    Point to;
    Point ahead;  // Of unit length.

    Point right() const { return {-ahead.y, ahead.x}; }
  };

  Point corner_of(int layer) const;
  Point layer_size() const;
  Point centre(int node) const;
  double radius() const { return 0.17 * pitch_; }
  double switch_height(int node) const;
  Track track_of(Link link) const;

  void draw(const Loads& loads, bool total, Canvas& canvas) const;
  void draw_layer_names(Canvas& canvas) const;
  void draw_switch(Canvas& canvas) const;
  void draw_link(Link link, const Loads& loads, bool total, Canvas& canvas) const;
  void draw_arrow(const Track& track, double offset, double width, bool head,
                  std::string_view colour, Canvas& canvas) const;
  void draw_node(int node, bool takes_part, Canvas& canvas) const;

  const Fabric& fabric_;
  std::optional<int> root_;
  int columns_;  // Of the drawing. The nodes of a switch are set like lines of text.
  int rows_;
  double pitch_;
  double margin_;
  int layers_across_;  // The layers of a third axis are set like lines of text too.
};

}  // namespace icc::plan
