// The camera and the triangle rasterizer. Line segments are drawn as thin rectangles.

#include "cementite/fem/io/picture/raster.hpp"

#include <vtkBoundingBox.h>
#include <vtkVector.h>
#include <vtkVectorOperators.h>

#include <algorithm>
#include <cmath>

namespace cementite::detail {
namespace {

using Point = vtkVector3d;

template <class Transform>
vtkBoundingBox scene_bounds(const Scene& scene, const Transform& transform) {
  vtkBoundingBox box;
  for (const auto* vertices : {&scene.triangles, &scene.segments}) {
    for (const SceneVertex& vertex : *vertices) box.AddPoint(transform(vertex).GetData());
  }
  return box;
}

Point position_of(const SceneVertex& vertex) { return Point(vertex.position.data()); }

// An orthographic camera, which maps a vertex to (x, y, depth) in pixels.
class Camera {
 public:
  Camera(const Scene& scene, const std::optional<std::array<double, 3>>& view, int width,
         int height)
      : middle_(width / 2.0, height / 2.0, 0) {
    const bool flat = scene_bounds(scene, position_of).GetLength(2) == 0;
    eye_ = (view   ? Point(view->data())
            : flat ? Point(0, 0, 1)
                   : Point(0.55, -1, 0.65))
               .Normalized();
    right_ = (std::abs(eye_[2]) > 0.999 ? Point(0, 1, 0) : Point(0, 0, 1)).Cross(eye_).Normalized();
    const auto box =
        scene_bounds(scene, [&](const SceneVertex& vertex) { return in_view_frame(vertex); });
    box.GetCenter(centre_.GetData());
    const double extent = std::max(box.GetLength(0) / width, box.GetLength(1) / height);
    scale_ = extent > 0 ? 0.9 / extent : 1;
  }

  Point operator()(const SceneVertex& vertex) const {
    return (in_view_frame(vertex) - centre_) * scale_ + middle_;
  }

 private:
  [[nodiscard]] Point in_view_frame(const SceneVertex& vertex) const {
    const Point x = position_of(vertex);
    return {x.Dot(right_), x.Dot(eye_.Cross(right_)), x.Dot(eye_)};
  }

  Point middle_, eye_, right_, centre_;
  double scale_;
};

struct Canvas {
  int width, height;
  std::vector<Sample> samples;

  void fill(const std::array<Point, 3>& p, const std::array<double, 3>& values) {
    Point normal = (p[1] - p[0]).Cross(p[2] - p[0]);
    const double area = normal[2];
    if (!(std::abs(area) > 1e-9)) return;
    normal = normal.Normalized() * (area > 0 ? 1.0 : -1.0);
    const auto [left, right] = std::minmax({p[0][0], p[1][0], p[2][0]});
    const auto [bottom, top] = std::minmax({p[0][1], p[1][1], p[2][1]});
    for (int y = std::max(0, static_cast<int>(bottom)); y <= top && y < height; ++y) {
      for (int x = std::max(0, static_cast<int>(left)); x <= right && x < width; ++x) {
        // Sample slightly off the pixel's centre, which the edges of regular grids often cross.
        const Point at(x + 0.4871, y + 0.5137, 0);
        const double u = (p[2] - p[1]).Cross(at - p[1])[2] / area;
        const double v = (p[0] - p[2]).Cross(at - p[2])[2] / area;
        const double w = 1 - u - v;
        if (std::min({u, v, w}) < -1e-9) continue;
        const auto depth = static_cast<float>(u * p[0][2] + v * p[1][2] + w * p[2][2]);
        Sample& sample = samples[std::size_t{1} * y * width + x];
        if (depth <= sample.depth) continue;
        sample.value = u * values[0] + v * values[1] + w * values[2];
        sample.depth = depth;
        std::copy_n(normal.Cast<float>().GetData(), 3, sample.normal.begin());
      }
    }
  }
};

}  // namespace

std::vector<Sample> rasterize(const Scene& scene, const std::optional<std::array<double, 3>>& view,
                              int width, int height) {
  const Camera camera(scene, view, width, height);
  Canvas canvas{width, height, std::vector<Sample>(std::size_t{1} * width * height)};
  for (std::size_t k = 0; k < scene.triangles.size(); k += 3) {
    const SceneVertex* c = &scene.triangles[k];
    canvas.fill({camera(c[0]), camera(c[1]), camera(c[2])}, {c[0].value, c[1].value, c[2].value});
  }
  for (std::size_t k = 0; k < scene.segments.size(); k += 2) {
    const SceneVertex* c = &scene.segments[k];
    const Point a = camera(c[0]);
    const Point b = camera(c[1]);
    const Point side = (b - a).Cross(Point(0, 0, 1)).Normalized() * (0.012 * height);
    canvas.fill({a - side, a + side, b + side}, {c[0].value, c[0].value, c[1].value});
    canvas.fill({a - side, b + side, b - side}, {c[0].value, c[1].value, c[1].value});
  }
  return std::move(canvas.samples);
}

bool is_edge(const Sample& a, const Sample& b) {
  if (a.is_empty() || b.is_empty()) return a.is_empty() != b.is_empty();
  const float cosine = vtkVector3f(a.normal.data()).Dot(vtkVector3f(b.normal.data()));
  const float steepest = 1 / std::min(a.normal[2], b.normal[2]);
  return cosine < 0.7F || std::abs(a.depth - b.depth) > 3 * steepest;
}

double warp(Scene& scene) {
  double longest = 0;
  for (auto* vertices : {&scene.triangles, &scene.segments}) {
    for (SceneVertex& vertex : *vertices) {
      const double length =
          std::hypot(vertex.displacement[0], vertex.displacement[1], vertex.displacement[2]);
      if (std::isfinite(length)) {
        longest = std::max(longest, length);
      } else {
        vertex.displacement = {};
      }
    }
  }
  const double factor = 0.1 * scene_bounds(scene, position_of).GetMaxLength() / longest;
  if (!std::isfinite(factor)) return 1;
  for (auto* vertices : {&scene.triangles, &scene.segments}) {
    for (SceneVertex& vertex : *vertices) {
      for (int d = 0; d < 3; ++d) vertex.position[d] += factor * vertex.displacement[d];
    }
  }
  return factor;
}

}  // namespace cementite::detail
