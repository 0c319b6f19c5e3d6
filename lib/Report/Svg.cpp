#include "Report/Svg.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <complex>

using namespace polyperfect::report;
using llvm::StringRef;

static constexpr int kCell = 24, kGap = 16, kMargin = 8, kLine = 16;
/// No less than the mean width of a character or a digit, in the usual fonts.
static constexpr int kCharacter = 7, kDigit = 8;
static constexpr int kMinWidth = 360;
static constexpr Link::Kind kLinkKinds[] = {
    Link::Kind::TileBorder, Link::Kind::Order, Link::Kind::Flow};

namespace {

/// A shape in a cell. Shape and place alone tell marks apart, so they survive
/// printing in grey. Fills and strokes are from the palette of Okabe and Ito.
struct Mark {
  /// Path data, relative to the top left corner of the cell.
  const char *path;
  const char *fill, *stroke = "none", *strokeWidth = "1.2";
};

struct Point {
  int x, y;
};

} // namespace

static Mark getMark(const Layer &layer) {
  static constexpr const char *kBlue = "#0072b2", *kRed = "#d55e00";
  static constexpr Mark kStatements[][kNumVariants] = {
      {{"m8.5 12a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0z", "#222"},
       {"m6.5 12a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0z", "none", "#222"},
       {"m5 12h14m-7-7v14", "none", "#222"}},
      {{"m1 1h11l-11 11z", kBlue},
       {"m22 2h-8l8 8z", "#fff", kBlue},
       {"m9 1h6v4h-6z", "#56b4e9", kBlue, "0.6"}},
      {{"m23 23h-11l11-11z", kRed},
       {"m2 22h8l-8-8z", "#fff", kRed},
       {"m9 19h6v4h-6z", "#e69f00", kRed, "0.6"}}};
  if (layer.kind == Layer::Kind::Hull)
    return {"m1 1h22v22h-22z", "#e6e6e6"};
  if (layer.kind == Layer::Kind::Idle)
    return {"m9 9l6 6m0-6l-6 6", "none", "#666"};
  if (layer.kind == Layer::Kind::Orphans)
    return {"m1 1h22v22h-22z", "none", "#000", "2"};
  return kStatements[int(layer.role)][layer.variant];
}

static std::string getLegend(const Layer &layer) {
  if (layer.kind == Layer::Kind::Hull)
    return "iteration of the hull";
  if (layer.kind == Layer::Kind::Idle)
    return "idle: no statement runs";
  if (layer.kind == Layer::Kind::Orphans)
    return "orphan: its inner loops are empty";
  return getName(layer.role) + (" " + layer.statements);
}

static const char *getLegend(Link::Kind kind) {
  if (kind == Link::Kind::TileBorder)
    return "border of a tile";
  return kind == Link::Kind::Flow ? "flow dependence"
                                  : "anti or output dependence";
}

static int widthOf(StringRef text) { return kCharacter * int(text.size()); }

static int widthOfTicks(const Axis &axis) {
  int width = 0;
  for (Axis::Tick tick : axis.ticks)
    width = std::max(width, kDigit * int(std::to_string(tick.value).size()));
  return width;
}

/// Where each cell along `axis` starts.
static std::vector<int> layOut(const Axis &axis, int start) {
  std::vector<int> starts;
  for (Axis::Tick tick : axis.ticks) {
    starts.push_back(start + (tick.followsGap ? kGap : 0));
    start = starts.back() + kCell;
  }
  return starts;
}

namespace {

/// The rows run down and the columns to the right, so that the iterations are
/// in reading order.
class SvgWriter {
public:
  explicit SvgWriter(const Picture &picture)
      : picture(picture), hasRows(!picture.rows.label.empty()),
        turnsTicks(widthOfTicks(picture.columns) >= kCell) {
    origin.x =
        kMargin + (hasRows ? kLine + widthOfTicks(picture.rows) + 12 : 4);
    origin.y = kMargin + kLine + 10 +
               (turnsTicks ? widthOfTicks(picture.columns) : 12);
    xs = layOut(picture.columns, origin.x + 3);
    ys = layOut(picture.rows, origin.y + 3);
  }

  std::string write() {
    for (const Layer &layer : picture.layers) {
      std::vector<Point> corners;
      corners.reserve(layer.cells.size());
      for (auto [row, column] : layer.cells)
        corners.push_back({xs[column], ys[row]});
      draw(getMark(layer), corners, getLegend(layer));
    }
    for (Link::Kind kind : kLinkKinds)
      drawLinks(kind, findEnds(kind));
    drawColumnAxis();
    if (hasRows)
      drawRowAxis();
    drawLegend();
    drawCaptions();
    std::string width = std::to_string(extent.x + kMargin);
    std::string height = std::to_string(extent.y + kMargin);
    return R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" + width +
           R"(" height=")" + height + R"(" viewBox="0 0 )" + width + " " +
           height +
           R"(" role="img" font-family="Helvetica, Arial, sans-serif" )"
           "font-size=\"12\">\n<title>Iteration space</title>\n"
           "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n" +
           shapes + "</svg>\n";
  }

private:
  void include(Point point) {
    extent = {std::max(extent.x, point.x), std::max(extent.y, point.y)};
  }

  void draw(const Mark &mark, const std::vector<Point> &corners,
            StringRef title = "") {
    if (corners.empty())
      return;
    out << "<path fill=\"" << mark.fill << "\" stroke=\"" << mark.stroke
        << "\" stroke-width=\"" << mark.strokeWidth << "\" d=\"";
    for (Point corner : corners) {
      out << "M" << corner.x << " " << corner.y << mark.path;
      include({corner.x + kCell, corner.y + kCell});
    }
    if (title.empty())
      out << "\"/>\n";
    else
      out << "\"><title>" << title << "</title></path>\n";
  }

  /// The centres of two cells.
  using Ends = std::pair<Point, Point>;

  std::vector<Ends> findEnds(Link::Kind kind) const {
    auto centreOf = [&](Cell cell) {
      return Point{xs[cell.second] + kCell / 2, ys[cell.first] + kCell / 2};
    };
    std::vector<Ends> ends;
    for (const Link &link : picture.links)
      if (link.kind == kind)
        ends.emplace_back(centreOf(link.from), centreOf(link.to));
    return ends;
  }

  /// Adds path data for an arrow. One that skips cells bends around their
  /// marks.
  static void addArrow(Ends ends, std::string &lines, std::string &heads) {
    using Vector = std::complex<double>;
    auto print = [](Vector at) {
      return llvm::formatv("{0:F1} {1:F1} ", at.real(), at.imag()).str();
    };
    auto unit = [](Vector along) { return along / std::abs(along); };
    Vector from(ends.first.x, ends.first.y), to(ends.second.x, ends.second.y);
    Vector bend = (from + to) / 2.0;
    if (std::abs(to - from) > 1.5 * kCell)
      bend += unit(to - from) * Vector(0, -kCell * 0.7);
    Vector way = unit(to - bend), tip = to - 4.5 * way, base = tip - 6.0 * way;
    lines += "M" + print(from + 4.5 * unit(bend - from)) + "Q" + print(bend) +
             print(base);
    heads += "M" + print(tip) + "L" + print(base + way * Vector(0, 3)) +
             print(base + way * Vector(0, -3)) + "z";
  }

  void drawLinks(Link::Kind kind, const std::vector<Ends> &links) {
    if (links.empty())
      return;
    std::string lines, heads;
    for (auto [from, to] : links)
      if (kind != Link::Kind::TileBorder)
        addArrow({from, to}, lines, heads);
      else if (from.x == to.x)
        lines += llvm::formatv("M{0} {1}h{2}", to.x - kCell / 2,
                               to.y - kCell / 2, kCell);
      else
        lines += llvm::formatv("M{0} {1}v{2}", to.x - kCell / 2,
                               to.y - kCell / 2, kCell);
    if (kind == Link::Kind::TileBorder) {
      out << R"(<path class="tiles" fill="none" stroke="#56b4e9" )"
          << R"(stroke-width="3" stroke-linecap="square" d=")" << lines
          << "\"/>\n";
      return;
    }
    // In grey, a hollow head tells the two kinds apart.
    bool isFlow = kind == Link::Kind::Flow;
    const char *colour = isFlow ? "#007a59" : "#b5508a";
    out << "<path class=\"" << (isFlow ? "flow" : "order")
        << R"(" fill="none" stroke-width="1.2" stroke=")" << colour << "\" d=\""
        << lines << "\"/>\n<path fill=\"" << (isFlow ? colour : "#fff")
        << "\" stroke=\"" << colour << "\" d=\"" << heads << "\"/>\n";
  }

  /// Text that is turned reads upwards.
  void label(StringRef text, Point at, StringRef anchor = "start",
             bool isTurned = false) {
    out << "<text x=\"" << at.x << "\" y=\"" << at.y << "\"";
    if (anchor != "start")
      out << " text-anchor=\"" << anchor << "\"";
    if (isTurned)
      out << " transform=\"rotate(-90 " << at.x << " " << at.y << ")\"";
    out << ">";
    llvm::printHTMLEscaped(text, out);
    out << "</text>\n";
  }

  void drawArrow(Point from, const std::string &line, const char *head,
                 Point to) {
    draw({line.c_str(), "none", "#000", "1"}, {from});
    draw({head, "#000"}, {to});
  }

  void drawColumnAxis() {
    int end = xs.back() + kCell + 4;
    drawArrow(origin, "H" + std::to_string(end), "m0-3l7 3l-7 3z",
              {end, origin.y});
    for (auto [tick, x] : llvm::zip(picture.columns.ticks, xs)) {
      label(std::to_string(tick.value),
            {x + kCell / 2 + (turnsTicks ? 4 : 0), origin.y - 6},
            turnsTicks ? "start" : "middle", turnsTicks);
      if (tick.followsGap)
        drawBreak({x - kGap / 2, origin.y}, "m-4 4l4-8h4l-4 8z",
                  "m-4 4l4-8m4 0l-4 8");
    }
    const std::string &name = picture.columns.label;
    label(name,
          {std::max((origin.x + end) / 2, origin.x + widthOf(name) / 2),
           kMargin + 10},
          "middle");
  }

  void drawRowAxis() {
    int end = ys.back() + kCell + 4;
    drawArrow(origin, "V" + std::to_string(end), "m-3 0l3 7l3-7z",
              {origin.x, end});
    for (auto [tick, y] : llvm::zip(picture.rows.ticks, ys)) {
      label(std::to_string(tick.value), {origin.x - 6, y + kCell / 2 + 4},
            "end");
      if (tick.followsGap)
        drawBreak({origin.x, y - kGap / 2}, "m-4 0l8-4v4l-8 4z",
                  "m-4 0l8-4m0 4l-8 4");
    }
    int half = widthOf(picture.rows.label) / 2;
    int middle = std::max((origin.y + end) / 2, origin.y + half);
    label(picture.rows.label, {kMargin + 10, middle}, "middle", true);
    include({0, middle + half});
  }

  void drawBreak(Point at, const char *blank, const char *strokes) {
    draw({blank, "#fff"}, {at});
    draw({strokes, "none", "#000", "1"}, {at});
  }

  void drawLegend() {
    Point corner = {
        std::max(extent.x, origin.x + widthOf(picture.columns.label)) + 4,
        origin.y + 3};
    auto name = [&](const std::string &text) {
      label(text, {corner.x + kCell + 6, corner.y + kCell / 2 + 4});
      include({corner.x + kCell + 6 + widthOf(text), corner.y + kCell});
      corner.y += kCell + 4;
    };
    for (const Layer &layer : picture.layers) {
      if (layer.cells.empty())
        continue;
      if (layer.kind != Layer::Kind::Hull)
        draw(getMark({Layer::Kind::Hull}), {corner});
      draw(getMark(layer), {corner});
      name(getLegend(layer));
    }
    for (Link::Kind kind : llvm::reverse(kLinkKinds)) {
      if (findEnds(kind).empty())
        continue;
      Point left = {corner.x - 3, corner.y + kCell / 2};
      drawLinks(kind, {{left, {left.x + kCell + 3, left.y}}});
      name(getLegend(kind));
    }
  }

  void drawCaptions() {
    include({kMinWidth, 0});
    size_t columns = (extent.x - kMargin) / kCharacter;
    for (StringRef rest : picture.captions)
      while (!rest.empty()) {
        size_t cut =
            rest.size() <= columns ? rest.size() : rest.rfind(' ', columns + 1);
        StringRef line = rest.take_front(std::min(cut, columns));
        include({0, extent.y + kLine});
        label(line, {kMargin, extent.y});
        rest = rest.drop_front(line.size()).ltrim();
      }
  }

  const Picture &picture;
  bool hasRows, turnsTicks;
  /// Where the axes meet, and the far corner of what is drawn.
  Point origin = {}, extent = {};
  std::vector<int> xs, ys;
  std::string shapes;
  llvm::raw_string_ostream out{shapes};
};

} // namespace

std::string polyperfect::report::toSvg(const Picture &picture) {
  return SvgWriter(picture).write();
}
