// The few SVG elements that a picture needs.
#pragma once

#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>

namespace icc::plan {

struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
};

inline constexpr std::string_view kInk = "#22272e";
inline constexpr std::string_view kFaintInk = "#59636e";

struct Font {
  double size = 12;
  std::string_view colour = kInk;
  bool centred = false;
  bool bold = false;
  bool upright = false;  // Reads from bottom to top.
};

class Canvas {
 public:
  Canvas();

  // What is drawn until `close` is moved by `origin`. A viewer shows the title as a tooltip.
  void open(std::string_view title, Point origin = {});
  void close();

  void line(Point from, Point to, double width, std::string_view colour);
  void polygon(std::initializer_list<Point> corners, std::string_view colour);
  void box(Point corner, Point size, std::string_view fill, std::string_view outline = "none");
  void text(Point at, std::string_view words, const Font& font);  // `at` is at half height.

  std::string document(std::string_view title, Point size) const;

 private:
  std::ostringstream body_;
};

}  // namespace icc::plan
