// Lays out a picture: the shaded body on the left, and its colour bar on the right. VTK supplies
// the colour map, the text rendering and the PNG encoder.

#include <vtkColorTransferFunction.h>
#include <vtkFreeTypeTools.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGWriter.h>
#include <vtkTextProperty.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cementite/core/error.hpp"
#include "cementite/fem/io/picture/raster.hpp"

namespace cementite::detail {
namespace {

using Colour = std::array<double, 3>;

// ParaView's diverging "Cool to Warm" colour map. Values that are not finite are yellow.
class Palette {
 public:
  Palette(double lowest, double highest) : lowest_(lowest), highest_(highest) {
    const vtkNew<vtkColorTransferFunction> map;
    map->SetColorSpaceToDiverging();
    map->AddRGBPoint(0, 0.230, 0.299, 0.754);
    map->AddRGBPoint(1, 0.706, 0.016, 0.150);
    for (int k = 0; k < 256; ++k) map->GetColor(k / 255.0, table_[k].data());
  }

  /// Whether the field varies only by rounding. Such a field is drawn in one colour.
  [[nodiscard]] bool is_uniform() const {
    return !(highest_ - lowest_ > 1e-12 * std::max(std::abs(lowest_), std::abs(highest_)));
  }

  [[nodiscard]] double value_at(double share) const { return std::lerp(lowest_, highest_, share); }

  Colour operator()(double value) const {
    if (!std::isfinite(value)) return {1, 1, 0};
    const double share =
        is_uniform() ? 0.5 : (value / 2 - lowest_ / 2) / (highest_ / 2 - lowest_ / 2);
    return table_[std::lround(255 * std::clamp(share, 0.0, 1.0))];
  }

  /// The number of significant digits that tells the colour bar's labels apart.
  [[nodiscard]] int digits() const {
    if (is_uniform()) return 6;
    const double largest = std::max(std::abs(lowest_), std::abs(highest_));
    return 4 + static_cast<int>(std::max(0.0, std::log10(largest / (highest_ - lowest_))));
  }

 private:
  double lowest_, highest_;
  std::array<Colour, 256> table_{};
};

// An RGB image that starts white. Row 0 is at the bottom.
class Image {
 public:
  Image(int width, int height) : width_(width), height_(height) {
    data_->SetDimensions(width, height, 1);
    data_->AllocateScalars(VTK_UNSIGNED_CHAR, 3);
    pixels_ = static_cast<unsigned char*>(data_->GetScalarPointer());
    std::fill_n(pixels_, std::size_t{3} * width * height, 255);
  }

  // Blends `colour` into a pixel, with the opacity `cover`.
  void paint(int x, int y, const Colour& colour, double cover = 1) {
    if (x < 0 || y < 0 || x >= width_ || y >= height_) return;
    unsigned char* pixel = pixels_ + 3 * (std::size_t{1} * y * width_ + x);
    for (int c = 0; c < 3; ++c) pixel[c] = std::lround(std::lerp(pixel[c], 255 * colour[c], cover));
  }

  /// Draws text that starts at x, or further left if it would not fit, and is centred on y.
  void write(int x, int y, const std::string& words, int size) {
    const vtkNew<vtkTextProperty> style;
    style->SetFontSize(size);
    const vtkNew<vtkImageData> letters;
    int extent[2] = {};
    if (words.empty() ||
        !vtkFreeTypeTools::GetInstance()->RenderString(style, words, 72, letters, extent))
      return;
    const int* first = letters->GetExtent();
    x = std::max(0, std::min(x, width_ - extent[0] - size / 2));
    for (int j = 0; j < extent[1]; ++j) {
      for (int i = 0; i < extent[0]; ++i) {
        const double cover = letters->GetScalarComponentAsDouble(first[0] + i, first[2] + j, 0, 3);
        paint(x + i, y + j - extent[1] / 2, {0, 0, 0}, cover / 255);
      }
    }
  }

  [[nodiscard]] std::string to_png() const {
    const vtkNew<vtkPNGWriter> writer;
    writer->SetInputData(data_);
    writer->WriteToMemoryOn();
    writer->Write();
    vtkUnsignedCharArray* bytes = writer->GetResult();
    return {bytes->GetPointer(0), bytes->GetPointer(0) + bytes->GetNumberOfValues()};
  }

 private:
  int width_, height_;
  vtkNew<vtkImageData> data_;
  unsigned char* pixels_;
};

// Shades the samples, and averages 2 × 2 of them into each pixel for antialiasing. A face that
// points at the eye is not darkened, so it has exactly the colours of the bar.
void draw_body(Image& image, const std::vector<Sample>& samples, const Palette& palette, int width,
               int height) {
  const std::size_t row = std::size_t{2} * width;
  const auto colour_of = [&](std::size_t k) {
    const Sample& sample = samples[k];
    for (const std::size_t next : {k + 1, k + row}) {
      if (next < samples.size() && is_edge(sample, samples[next])) return Colour{0.1, 0.1, 0.1};
    }
    if (sample.is_empty()) return Colour{1, 1, 1};
    const auto [right, up, eye] = sample.normal;
    Colour colour = palette(sample.value);
    for (double& part : colour) part *= std::min(1.0, 0.62 + 0.38 * eye + 0.18 * up - 0.05 * right);
    return colour;
  };
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int k = 0; k < 4; ++k) {
        image.paint(x, y, colour_of((2 * y + k / 2) * row + 2 * x + k % 2), 1.0 / (k + 1));
      }
    }
  }
}

void draw_bar(Image& image, const std::string& title, const Palette& palette, int left, int height,
              int font) {
  const int bottom = height / 5;
  const int length = height - 2 * bottom;
  const int right = left + font * 5 / 4;
  for (int y = 0; y <= length; ++y) {
    const Colour colour = palette(palette.value_at(1.0 * y / length));
    for (int x = left; x < right; ++x) image.paint(x, bottom + y, colour);
  }
  for (int tick = 0; tick <= 4; ++tick) {
    const double value = palette.value_at(tick / 4.0);
    if (!std::isfinite(value) || (palette.is_uniform() && tick != 2)) continue;
    const int y = bottom + tick * length / 4;
    for (int x = right; x < right + font / 4; ++x) image.paint(x, y, {0, 0, 0});
    image.write(right + font / 2, y, text(std::setprecision(palette.digits()), value), font);
  }
  image.write(left, bottom + length + 2 * font, title, font);
}

}  // namespace

std::string draw_png(Scene scene, const PictureOptions& options) {
  const int font = std::max(9, std::min(options.width / 60, options.height / 40));
  const int body_width = options.width - 9 * font;
  const double factor = warp(scene);
  const Palette palette(scene.lowest, scene.highest);
  Image image(options.width, options.height);
  draw_body(image, rasterize(scene, options.view, 2 * body_width, 2 * options.height), palette,
            body_width, options.height);
  draw_bar(image, scene.title, palette, body_width + font / 2, options.height, font);
  if (!options.warp.empty()) {
    image.write(font, font,
                text("moved by ", std::setprecision(3), factor, " times the ", options.warp), font);
  }
  return image.to_png();
}

}  // namespace cementite::detail
