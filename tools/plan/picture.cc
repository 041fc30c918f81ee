#include "tools/plan/picture.h"

#include <algorithm>

#include "icc/runtime/settings/text.h"
#include "tools/harness/sizes.h"
#include "tools/plan/map.h"
#include "tools/plan/units.h"

namespace icc::plan {
namespace {

using Messages = std::vector<Message>;

constexpr int kMostStepPanels = 15;
constexpr int kPanelsAfterGap = 4;

constexpr double kMargin = 20;
constexpr double kGutter = 16;
constexpr double kCaptionHeight = 44;
constexpr double kLineHeight = 18;
constexpr double kLetterWidth = 6.6;  // On average, in the legend.
constexpr double kLeastPanelWidth = 240;
constexpr double kLeastPageWidth = 760;
constexpr double kUsualPageWidth = 1900;

// Steps [begin, end), in one panel.
struct Run {
  int begin;
  int end;
  std::string_view kinship{};  // Why they share it.
};

bool is_pipelined(const Messages& step) { return std::ranges::all_of(step, &Message::pipelined); }

bool same_pairs(const Messages& one, const Messages& other) {
  return std::ranges::equal(one, other, [](const Message& left, const Message& right) {
    return left.lane == right.lane && left.from == right.from && left.to == right.to;
  });
}

// The segments of a pipeline keep all its steps busy at once, so those belong together too.
std::vector<Run> runs_of(const std::vector<Messages>& steps) {
  std::vector<Run> runs;
  for (int step = 0; step < std::ssize(steps); ++step) {
    const bool pipelined = step > 0 && is_pipelined(steps[step - 1]) && is_pipelined(steps[step]);
    if (pipelined || (step > 0 && same_pairs(steps[step - 1], steps[step]))) {
      runs.back() = {runs.back().begin, step + 1, pipelined ? "a pipeline" : "all alike"};
    } else {
      runs.push_back({step, step + 1});
    }
  }
  if (std::ssize(runs) > kMostStepPanels) {
    const auto resume = runs.end() - kPanelsAfterGap;
    const auto gap = runs.begin() + (kMostStepPanels - kPanelsAfterGap - 1);
    *gap = {gap->begin, resume->begin, "merged for room"};
    runs.erase(gap + 1, resume);
  }
  return runs;
}

std::string heading_of(const Run& run) {
  const std::string first = std::to_string(run.begin + 1);
  if (run.end - run.begin == 1) return "Step " + first;
  return "Steps " + first + "–" + std::to_string(run.end) + ", " + std::string(run.kinship);
}

class Page {
 public:
  Page(const Call& call, const core::Candidate& chosen)
      : call_(call),
        chosen_(chosen),
        fabric_(call.topology()),
        map_(fabric_,
             has_root(call.shape().collective) ? std::optional(call.shape().root) : std::nullopt),
        timeline_(timeline_of(call, chosen)),
        runs_(runs_of(timeline_.steps)),
        panel_{std::max(map_.size().x, kLeastPanelWidth) + kGutter,
               map_.size().y + kCaptionHeight} {
    const int panels = static_cast<int>(runs_.size()) + 1;
    const int fitting = std::clamp(static_cast<int>(kUsualPageWidth / (panel_.x + kGutter)), 1, 4);
    const int rows = (panels + fitting - 1) / fitting;
    columns_ = (panels + rows - 1) / rows;
    width_ = std::max(kLeastPageWidth, 2 * kMargin + columns_ * (panel_.x + kGutter) - kGutter);
  }

  std::string draw() && {
    draw_title();
    draw_legend();
    int index = 0;
    for (const Run& run : runs_) draw_panel(index++, run, false);
    draw_panel(index, {0, static_cast<int>(timeline_.steps.size())}, true);
    return canvas_.document(call_.title(), {width_, corner_of(index).y + panel_.y + kMargin});
  }

 private:
  // Writes below what is there, breaking lines between words.
  void write(std::string_view text, double left, const Font& font) {
    const double room = (width_ - left - kMargin) / kLetterWidth * Font{}.size / font.size;
    std::string line;
    const auto end_line = [&] {
      canvas_.text({left, top_}, line, font);
      top_ += kLineHeight * font.size / Font{}.size;
      line.clear();
    };
    for (const std::string_view word : core::split(text, " ")) {
      if (!line.empty() && static_cast<double>(line.size() + word.size()) > room) end_line();
      line.append(line.empty() ? "" : " ").append(word);
    }
    end_line();
  }

  void draw_title() {
    write(call_.title(), kMargin, {.size = 18, .bold = true});
    write(std::string(chosen_.algorithm->name) + ": " +
              counted(std::ssize(timeline_.steps), "step") + ", " +
              format_seconds(chosen_.seconds) + " predicted",
          kMargin, {.size = 14});
  }

  void draw_legend() {
    for (std::size_t lane = 0; lane < chosen_.recipe.size(); ++lane) {
      canvas_.line({kMargin, top_}, {kMargin + 24, top_}, 6, kLaneColours[lane]);
      write(describe({chosen_.recipe[lane]}, call_.shape().collective), kMargin + 32, {});
    }
    std::string key =
        "Arrows keep to the right of their link. Width is the link's bytes over the panel's steps, "
        "against the panel's busiest link.";
    if (map_.has_numbers()) key += " Numbers are those bytes (K is KiB, M is MiB).";
    if (!fabric_.switched()) key += " A head marks where a message ends; white nodes are idle.";
    if (fabric_.switched()) key += " The grey bar is the switch.";
    if (has_root(call_.shape().collective)) key += " The root is black.";
    if (fabric_.is(core::Network::torus)) key += " A stub wraps round to the opposite edge.";
    if (fabric_.layers() > 1)
      key +=
          " A slanted link leads down and right to the next layer, or up and left to the one "
          "before.";
    if (fabric_.has_memory()) {
      key += fabric_.switched()
                 ? " A box is a node; the arrow under it is its inner traffic."
                 : " A box is a node; the arrow at its lower left is its inner traffic.";
    }
    if (timeline_.chunks > 1) {
      key += " The steps repeat for " + counted(timeline_.chunks, "chunk") + ", all counted.";
    }
    top_ += 4;
    write(key, kMargin, {.colour = kFaintInk});
  }

  Point corner_of(int index) const {
    const int row = index / columns_;
    return {kMargin + index % columns_ * (panel_.x + kGutter), top_ + row * (panel_.y + kGutter)};
  }

  void draw_panel(int index, const Run& run, bool total) {
    const auto steps = std::span(timeline_.steps).subspan(run.begin, run.end - run.begin);
    const Loads loads(fabric_, steps);
    std::int64_t messages = 0;
    for (const Messages& step : steps) messages += std::ssize(step);
    const std::string heading = total ? "Total, busiest links in red" : heading_of(run);

    canvas_.open(heading, corner_of(index));
    canvas_.box({}, panel_, total ? "#f6f8fa" : "none", "#d1d9e0");
    canvas_.text({10, 16}, heading, {.size = 13, .bold = true});
    canvas_.text({10, 33},
                 counted(messages, "message") + "; busiest link " +
                     bench::format_rounded_size(loads.busiest()),
                 {.size = 11, .colour = kFaintInk});
    canvas_.open(heading, {(panel_.x - map_.size().x) / 2, kCaptionHeight});
    if (total) {
      map_.draw_total(loads, canvas_);
    } else {
      map_.draw_step(loads, canvas_);
    }
    canvas_.close();
    canvas_.close();
  }

  const Call& call_;
  const core::Candidate& chosen_;
  Fabric fabric_;
  Map map_;
  Timeline timeline_;
  std::vector<Run> runs_;
  Point panel_;
  int columns_;
  double width_;
  double top_ = kMargin + 8;  // Of what is still empty.
  Canvas canvas_;
};

}  // namespace

std::string svg_of(const Call& call, const core::Candidate& chosen) {
  return Page(call, chosen).draw();
}

}  // namespace icc::plan
