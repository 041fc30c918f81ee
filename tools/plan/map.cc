#include "tools/plan/map.h"

#include <algorithm>
#include <cmath>

#include "tools/harness/sizes.h"

namespace icc::plan {
namespace {

using enum Port;

constexpr std::string_view kWire = "#d5dae0";
constexpr std::string_view kNode = "#dde3ea";
constexpr std::string_view kTotal = "#76828f";
constexpr std::string_view kBusiest = "#d1242f";

constexpr double kLeastPitchForNumbers = 56;
constexpr double kThinnest = 1;
constexpr double kWidestLayers = 900;
constexpr double kLayerNameHeight = 16;

// In pitches.
constexpr double kWidest = 0.11;
constexpr double kStub = 0.75;   // Of a wrap link.
constexpr double kSlant = 0.55;  // Of a link to another layer.
constexpr double kDrop = 0.95;   // From the switch to a node.

int columns_of(const Fabric& fabric) {
  if (!fabric.switched()) return fabric.columns();
  return std::min(fabric.nodes(), fabric.nodes() <= 32 ? 8 : fabric.nodes() <= 128 ? 16 : 32);
}

double pitch_for(int longer_side) {
  return longer_side <= 5 ? 76 : longer_side <= 12 ? 68 : longer_side <= 16 ? 40 : 28;
}

}  // namespace

Map::Map(const Fabric& fabric, std::optional<int> root_rank)
    : fabric_(fabric),
      columns_(columns_of(fabric)),
      rows_((fabric.nodes() / fabric.layers() + columns_ - 1) / columns_),
      pitch_(pitch_for(std::max(rows_, columns_))),
      margin_(pitch_ * (fabric.is(core::Network::torus) ? kStub + 0.1
                        : fabric.layers() > 1 || (fabric.has_memory() && !fabric.switched())
                            ? kSlant + 0.1
                            : 0.45)),
      layers_across_(
          std::clamp(static_cast<int>(kWidestLayers / layer_size().x), 1, fabric.layers())) {
  if (root_rank) root_ = fabric.node_of(*root_rank);
}

bool Map::has_numbers() const { return pitch_ >= kLeastPitchForNumbers; }

Point Map::layer_size() const {
  return {2 * margin_ + (columns_ - 1) * pitch_,
          2 * margin_ + (rows_ - 1) * pitch_ + (fabric_.layers() > 1 ? kLayerNameHeight : 0)};
}

Point Map::corner_of(int layer) const {
  const int row = layer / layers_across_;
  return {layer % layers_across_ * layer_size().x, row * layer_size().y};
}

Point Map::size() const {
  if (!fabric_.switched())
    return {layers_across_ * layer_size().x, corner_of(fabric_.layers() - 1).y + layer_size().y};
  const double below = fabric_.has_memory() ? 0.35 * pitch_ : 0;
  return centre(rows_ * columns_ - 1) + Point{margin_, margin_ + below};
}

Point Map::centre(int node) const {
  const int row = node / columns_ % rows_;
  const int column = node % columns_;
  if (!fabric_.switched()) {
    return corner_of(fabric_.coordinate(node, 2)) +
           Point{margin_ + column * pitch_, margin_ + row * pitch_};
  }
  return {(0.6 + column) * pitch_, (0.25 + kDrop + row * (kDrop + 0.95)) * pitch_};
}

double Map::switch_height(int node) const { return centre(node).y - kDrop * pitch_; }

Map::Track Map::track_of(Link link) const {
  const Point node = centre(link.node);
  const Point rim = node - Point{0, radius()};
  const Point bar{node.x, switch_height(link.node) + 0.6 * radius()};
  if (link.port == up) return {rim, bar, {0, -1}};
  if (link.port == down) return {bar, rim, {0, 1}};
  if (link.port == memory && fabric_.switched()) {
    return {node + Point{-1.5, 1.3} * radius(), node + Point{1.5, 1.3} * radius(), {1, 0}};
  }
  if (link.port == memory || link.port == back || link.port == front) {
    const Point corner = link.port == memory ? Point{-1, 1} : Point{1, 1} * step_of(link.port);
    const Point ahead = corner * std::sqrt(0.5);
    return {node + corner * radius(), node + ahead * (kSlant * pitch_ + radius() / 2), ahead};
  }
  const Point ahead{static_cast<double>((link.port == east) - (link.port == west)),
                    static_cast<double>((link.port == south) - (link.port == north))};
  const double reach = fabric_.wraps(link) ? kStub * pitch_ : pitch_ - radius();
  return {node + ahead * radius(), node + ahead * reach, ahead};
}

void Map::draw(const Loads& loads, bool total, Canvas& canvas) const {
  const std::vector<Link> links = fabric_.links();
  for (const Link link : links) {
    if (link.port == memory || link.port == down) continue;
    if ((link.port == west || link.port == north) && !fabric_.wraps(link)) continue;
    const Track track = track_of(link);
    canvas.line(track.from, track.to, 1, kWire);
  }
  if (fabric_.switched()) draw_switch(canvas);
  if (fabric_.layers() > 1) draw_layer_names(canvas);
  for (int node = 0; node < fabric_.nodes(); ++node)
    draw_node(node, loads.takes_part(node), canvas);
  for (const Link link : links) draw_link(link, loads, total, canvas);
}

void Map::draw_layer_names(Canvas& canvas) const {
  for (int layer = 0; layer < fabric_.layers(); ++layer) {
    const Point foot{layer_size().x / 2, layer_size().y - kLayerNameHeight};
    canvas.text(corner_of(layer) + foot, "layer " + std::to_string(layer), {11, kInk, true, true});
  }
}

void Map::draw_switch(Canvas& canvas) const {
  const double half = 0.6 * radius();
  const Point corner{0, switch_height(0) - half};
  canvas.box(corner, {2 * half, switch_height(fabric_.nodes() - 1) - corner.y + half}, kWire);
  for (int first = 0; first < fabric_.nodes(); first += columns_) {
    canvas.box({0, switch_height(first) - half}, {size().x, 2 * half}, kWire);
  }
  if (has_numbers()) canvas.text({size().x / 2, switch_height(0)}, "switch", {10, kInk, true});
}

void Map::draw_link(Link link, const Loads& loads, bool total, Canvas& canvas) const {
  const Load& load = loads.on(link);
  if (std::ranges::none_of(load.lanes, &Load::Share::used)) return;
  const std::int64_t bytes = load.bytes();
  const bool marked = total && bytes > 0 && bytes == loads.busiest() && link.port != memory;
  const auto width_of = [&](std::int64_t part) {
    const auto fullest = static_cast<double>(std::max<std::int64_t>({loads.busiest(), bytes, 1}));
    return std::max(kThinnest, kWidest * pitch_ * static_cast<double>(part) / fullest);
  };

  canvas.open(fabric_.name_of(link) + ": " + std::to_string(bytes) + " B");
  const Track track = track_of(link);
  double offset = 0.025 * pitch_;
  if (total) {
    draw_arrow(track, offset, width_of(bytes), true, marked ? kBusiest : kTotal, canvas);
    offset += width_of(bytes);
  } else {
    for (const Load::Share& share : load.lanes) offset += share.used ? width_of(share.bytes) : 0;
    // From the outside in, so that no stripe hides its neighbour's barb.
    double inner = offset;
    for (int lane = core::kMaxLanes - 1; lane >= 0; --lane) {
      const Load::Share& share = load.lanes[lane];
      if (!share.used) continue;
      inner -= width_of(share.bytes);
      const bool head = share.delivers || fabric_.switched();
      draw_arrow(track, inner, width_of(share.bytes), head, kLaneColours[lane], canvas);
    }
  }
  const bool is_slanted = track.ahead.x != 0 && track.ahead.y != 0;  // It has no room for a number.
  if (has_numbers() && bytes > 0 && !is_slanted) {
    const Point middle = (track.from + track.to) * 0.5 - track.ahead * 3;
    canvas.text(middle + track.right() * (offset + 8.5), bench::abbreviate_size(bytes),
                {9, marked ? kBusiest : kFaintInk, true, marked, track.ahead.x == 0});
  }
  canvas.close();
}

// A head has one barb, on the outside, so that it clears the link that runs the other way.
void Map::draw_arrow(const Track& track, double offset, double width, bool head,
                     std::string_view colour, Canvas& canvas) const {
  const Point inner = track.right() * offset;
  const Point outer = track.right() * (offset + width);
  const Point tail = track.from;
  if (!head) {
    canvas.polygon({tail + inner, track.to + inner, track.to + outer, tail + outer}, colour);
    return;
  }
  const Point tip = track.to - track.ahead;
  const Point neck = tip - track.ahead * (0.11 * pitch_ + 0.8 * width);
  const Point barb = neck + outer + track.right() * (1 + 0.045 * pitch_);
  canvas.polygon({tail + inner, tip + inner, barb, neck + outer, tail + outer}, colour);
}

void Map::draw_node(int node, bool takes_part, Canvas& canvas) const {
  const bool is_root = node == root_;
  const Point half{radius(), radius()};
  const std::string_view fill = is_root ? kInk : takes_part ? kNode : "white";
  canvas.box(centre(node) - half, half * 2, fill, takes_part ? kFaintInk : kWire);
  if (!has_numbers()) return;
  const std::string_view ink = is_root ? "white" : takes_part ? kInk : kTotal;
  canvas.text(centre(node), std::to_string(node), {10, ink, true});
}

}  // namespace icc::plan
