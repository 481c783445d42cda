#pragma once

// The first and the last step of a run in which the largest acceleration reached a new peak. A
// stiffness that comes and goes, such as that of contact, is at work then, so the stable step is
// estimated there too. The kernels keep those steps, and the host does not wait for them.

#include <array>
#include <vector>

#include "cementite/fem/linalg/vector.hpp"

namespace cementite::detail {

class PeakAcceleration {
 public:
  /// A new peak is at least this many times the last, so that peaks are rare.
  static constexpr double growth = 2;

  /// A step that has moved the dofs to u with the velocity v.
  struct Step {
    double end, dt;
    const Vector<double>*u, *v;
  };

  /// A peak is known only when its kernel has ended, so the next kernel keeps the step.
  struct Watch {
    struct Place {
      double *u, *v, *times;
    };

    double* now;  // the peak after this step and the two before it
    const double *last, *before_last;
    double known;  // the peak before the run
    Place first_place, last_place;
    double last_end, last_dt;

    /// Call it for each dof before the step changes u and v.
    KOKKOS_FUNCTION void operator()(GlobalIndex i, const double* u, const double* v,
                                    double acceleration) const {
      const double peak = *last;
      if (peak > *before_last) {
        const Place place = *before_last > known ? last_place : first_place;
        place.u[i] = u[i];
        place.v[i] = v[i];
        if (i == 0) {
          place.times[0] = last_end;
          place.times[1] = last_dt;
        }
      }
      if (i == 0) Kokkos::atomic_fetch_max(now, peak);
      if (abs(acceleration) > growth * peak) Kokkos::atomic_fetch_max(now, abs(acceleration));
    }
  };

  explicit PeakAcceleration(const Vector<double>& like) : u_{like, like}, v_{like, like} {
    restart(0);
  }

  /// Starts a run. The peak that counts as known decays from one run to the next.
  void restart(double acceleration) {
    known_ = peak_ = std::max(acceleration, peak_ / growth);
    constexpr double never = std::numeric_limits<double>::lowest();
    record_ = to_device(space(), "Cementite::PeakAcceleration",
                        std::vector<double>{peak_, peak_, peak_, never, 0, never, 0});
  }

  /// For the kernel of the next step.
  Watch watch(double end, double dt) {
    now_ = (now_ + 1) % 3;
    double* record = record_.data();
    const auto place = [&](std::size_t k) {
      return Watch::Place{u_[k].view().data, v_[k].view().data, record + times(k)};
    };
    return {
        record + now_, record + (now_ + 2) % 3,       record + (now_ + 1) % 3,    known_, place(0),
        place(1),      std::exchange(last_end_, end), std::exchange(last_dt_, dt)};
  }

  /// Collective, after that kernel. All parts must keep the same steps.
  void share() {
    const auto& parts = u_[0].map()->communicator();
    if (parts.size() == 1) return;
    const double peak = parts.max(read(space(), record_, static_cast<GlobalIndex>(now_)));
    for_each(space(), "Cementite::PeakAcceleration", 1,
             FillWith<double>{record_.data() + now_, peak});
  }

  /// Collective. Returns the steps with peaks. u and v are those of the step that was taken last.
  std::vector<Step> find(const Vector<double>& u, const Vector<double>& v) {
    const std::vector<double> record = to_host(space(), record_);
    const auto& parts = u.map()->communicator();
    std::vector<Step> steps;
    for (std::size_t k = 0; k < u_.size(); ++k) {
      const Step step{parts.max(record[times(k)]), parts.max(record[times(k) + 1]), &u_[k], &v_[k]};
      if (step.dt > 0) steps.push_back(step);
    }
    peak_ = record[now_];
    if (peak_ > record[(now_ + 2) % 3]) steps.push_back({last_end_, last_dt_, &u, &v});
    return steps;
  }

  [[nodiscard]] bool is_exceeded_by(double acceleration) const {
    return acceleration > growth * peak_;
  }

 private:
  static std::size_t times(std::size_t k) { return 3 + 2 * k; }

  [[nodiscard]] const ExecutionSpace& space() const { return u_[0].context().space(); }

  std::array<Vector<double>, 2> u_, v_;
  DeviceArray<double> record_;  // three peaks, and the end and the length of each kept step
  std::size_t now_ = 0;
  double known_ = 0, peak_ = 0, last_end_ = 0, last_dt_ = 0;
};

}  // namespace cementite::detail
