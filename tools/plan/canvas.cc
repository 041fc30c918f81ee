#include "tools/plan/canvas.h"

#include <cmath>
#include <iomanip>

namespace icc::plan {
namespace {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    safe += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
  }
  return safe;
}

std::ostream& operator<<(std::ostream& out, Point point) {
  return out << point.x << ',' << point.y;
}

}  // namespace

Canvas::Canvas() { body_ << std::fixed << std::setprecision(1); }

void Canvas::open(std::string_view title, Point origin) {
  body_ << "<g";
  if (origin.x != 0 || origin.y != 0) body_ << " transform='translate(" << origin << ")'";
  body_ << "><title>" << escaped(title) << "</title>\n";
}

void Canvas::close() { body_ << "</g>\n"; }

void Canvas::line(Point from, Point to, double width, std::string_view colour) {
  body_ << "<path d='M" << from << 'L' << to << "' stroke='" << colour << "' stroke-width='"
        << width << "'/>\n";
}

void Canvas::polygon(std::initializer_list<Point> corners, std::string_view colour) {
  body_ << "<path d='M";
  for (const Point corner : corners) body_ << corner << ' ';
  body_ << "z' fill='" << colour << "'/>\n";
}

void Canvas::box(Point corner, Point size, std::string_view fill, std::string_view outline) {
  body_ << "<rect x='" << corner.x << "' y='" << corner.y << "' width='" << size.x << "' height='"
        << size.y << "' rx='3' fill='" << fill << "' stroke='" << outline << "'/>\n";
}

void Canvas::text(Point at, std::string_view words, const Font& font) {
  // Not all viewers know dominant-baseline.
  body_ << "<text x='" << at.x << "' y='" << at.y + 0.36 * font.size << "' font-size='" << font.size
        << "' fill='" << font.colour << "'";
  if (font.centred) body_ << " text-anchor='middle'";
  if (font.bold) body_ << " font-weight='bold'";
  if (font.upright) body_ << " transform='rotate(-90," << at << ")'";
  body_ << '>' << escaped(words) << "</text>\n";
}

std::string Canvas::document(std::string_view title, Point size) const {
  const long width = std::lround(size.x);
  const long height = std::lround(size.y);
  std::ostringstream out;
  out << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width << "' height='" << height
      << "' viewBox='0 0 " << width << ' ' << height
      << "' font-family='Helvetica, Arial, sans-serif'>\n<title>" << escaped(title)
      << "</title>\n<rect width='100%' height='100%' fill='white'/>\n"
      << body_.str() << "</svg>\n";
  return out.str();
}

}  // namespace icc::plan
