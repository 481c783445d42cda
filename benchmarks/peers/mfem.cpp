// The benchmark's problems in MFEM. It assembles K alone, and caches the geometry where it can.

#include <chrono>
#include <mfem.hpp>
#include <random>

#include "../peers.hpp"

namespace benchmark {
namespace {

using mfem::AssemblyLevel;

mfem::Mesh make_mesh(const Problem& problem, int boxes) {
  const auto type = problem.tetrahedra ? mfem::Element::TETRAHEDRON : mfem::Element::HEXAHEDRON;
  auto mesh = mfem::Mesh::MakeCartesian3D(boxes, boxes, boxes, type, 2, 2, 2);
  for (int v = 0; v < mesh.GetNV(); ++v) {
    double* x = mesh.GetVertex(v);
    for (int d = 0; d < 3; ++d) x[d] -= 1;
    distort(x);
  }
  return mesh;
}

void wait_for_device() {
#ifdef MFEM_USE_CUDA
  if (mfem::Device::IsEnabled()) cudaDeviceSynchronize();
#endif
}

class Form {
 public:
  Form(mfem::Mesh& mesh, const Problem& problem, AssemblyLevel level, int extra_points)
      : elements_(problem.order, 3),
        space_(&mesh, &elements_, problem.elasticity ? 3 : 1),
        form_(&space_),
        level_(level) {
    mfem::BilinearFormIntegrator* integrator = nullptr;  // the form owns it
    if (problem.elasticity) {
      integrator = new mfem::ElasticityIntegrator(lambda_, mu_);
    } else {
      integrator = new mfem::DiffusionIntegrator();
    }
    const int degree = problem.tetrahedra ? problem.order : 2 * (problem.order + extra_points) + 1;
    integrator->SetIntRule(&mfem::IntRules.Get(mesh.GetElementGeometry(0), degree));
    form_.SetAssemblyLevel(level);
    form_.AddDomainIntegrator(integrator);
    form_.Assemble(0);
    if (level == AssemblyLevel::LEGACY) form_.Finalize(0);
    wait_for_device();
  }

  void reassemble() {
    if (level_ == AssemblyLevel::LEGACY) form_ = 0.0;
    form_.Assemble(0);
    wait_for_device();
  }

  void multiply(const mfem::Vector& x, mfem::Vector& y) {
    if (level_ == AssemblyLevel::PARTIAL) {
      form_.Mult(x, y);
    } else {
      form_.SpMat().Mult(x, y);
    }
    wait_for_device();
  }

  mfem::GridFunction linear_field() {
    mfem::VectorFunctionCoefficient linear(space_.GetVDim(),
                                           [](const mfem::Vector& x, mfem::Vector& u) {
                                             for (int c = 0; c < u.Size(); ++c)
                                               u[c] = x * field_gradient[c];
                                           });
    mfem::GridFunction u(&space_);
    u.HostWrite();
    u.ProjectCoefficient(linear);
    return u;
  }

  double check(const std::string& what) {
    const mfem::GridFunction u = linear_field();
    mfem::Vector product(u.Size());
    product.UseDevice(true);
    multiply(u, product);
    return checked(what, std::abs(u * product / exact_energy(space_.GetVDim() > 1) - 1), 1e-9);
  }

 private:
  mfem::ConstantCoefficient lambda_{1.2};
  mfem::ConstantCoefficient mu_{0.8};
  mfem::H1_FECollection elements_;
  mfem::FiniteElementSpace space_;
  mfem::BilinearForm form_;
  AssemblyLevel level_;
};

Measurement measure_level(const Problem& problem, AssemblyLevel level, int extra_points = 0) {
  // The legacy path is one CPU core's work, at a rate that does not depend on the size.
  const bool legacy = level == AssemblyLevel::LEGACY;
  mfem::Mesh mesh =
      make_mesh(problem, legacy && problem.on_gpu ? std::min(problem.boxes, 24) : problem.boxes);
  Measurement m{problem.name, legacy                            ? "MFEM legacy, on a core"
                              : level == AssemblyLevel::PARTIAL ? "MFEM partial"
                                                                : "MFEM full"};
  m.work = mesh.GetNE();
  Form form(mesh, problem, level, extra_points);
  if (problem.task == Problem::reassembly) form.reassemble();
  m.error = form.check(m.name + " " + m.variant);
  if (problem.task == Problem::reassembly) {
    m.seconds = time_steps(problem.repeats, [&] { form.reassemble(); });
  } else if (problem.task == Problem::setup) {
    m.seconds = time_steps(problem.repeats, [&] {
      mesh.DeleteGeometricFactors();
      const Form fresh(mesh, problem, level, extra_points);
    });
  } else {
    const mfem::GridFunction x = form.linear_field();
    mfem::Vector y(x.Size());
    y.UseDevice(true);
    m.work = x.Size();
    m.unit = "dofs";
    m.seconds = time_steps(problem.repeats, [&] { form.multiply(x, y); });
  }
  return m;
}

// MFEM assembles the matrices of edge elements only on the host. The rule is Cementite's.
Measurement measure_edges(const Problem& problem) {
  mfem::Mesh mesh = make_mesh(problem, std::min(problem.boxes, 24));
  mfem::ND_FECollection elements(problem.order, 3);
  mfem::FiniteElementSpace space(&mesh, &elements);
  mfem::BilinearForm form(&space);
  for (mfem::BilinearFormIntegrator* integrator :
       std::initializer_list<mfem::BilinearFormIntegrator*>{new mfem::CurlCurlIntegrator(),
                                                            new mfem::VectorFEMassIntegrator()}) {
    integrator->SetIntRule(&mfem::IntRules.Get(mesh.GetElementGeometry(0), 2 * problem.order));
    form.AddDomainIntegrator(integrator);  // the form owns it
  }
  form.Assemble(0);
  form.Finalize(0);
  Measurement m{problem.name, "MFEM legacy, on a core"};
  m.work = mesh.GetNE();
  m.seconds = time_steps(problem.repeats, [&] {
    form = 0.0;
    form.Assemble(0);
  });
  mfem::VectorFunctionCoefficient ones(3, [](const mfem::Vector&, mfem::Vector& u) { u = 1.0; });
  mfem::GridFunction u(&space);
  u.ProjectCoefficient(ones);
  m.error = checked(m.name + " " + m.variant,
                    std::abs(form.InnerProduct(u, u) / (3 * cube_volume) - 1), 1e-9);
  return m;
}

// One measurement for each phase: the mesh, the space and the transfer. A marked tetrahedron is
// bisected once, and hexahedra keep 2:1 balance. The work is the number of cells before the phase.
std::vector<Measurement> measure_refinement(const Problem& problem) {
  const auto type = problem.tetrahedra ? mfem::Element::TETRAHEDRON : mfem::Element::HEXAHEDRON;
  auto mesh = mfem::Mesh::MakeCartesian3D(problem.boxes, problem.boxes, problem.boxes, type);
  if (!problem.tetrahedra) mesh.EnsureNCMesh();
  const mfem::H1_FECollection elements(1, 3);
  mfem::FiniteElementSpace space(&mesh, &elements);
  mfem::FunctionCoefficient linear([](const mfem::Vector& x) { return x[0] + 2 * x[1] - x[2]; });
  mfem::GridFunction u(&space);
  u.ProjectCoefficient(linear);

  std::mt19937 random(1);
  mfem::Array<mfem::Refinement> marked;
  mfem::Vector centre;
  for (int cell = 0; cell < mesh.GetNE(); ++cell) {
    mesh.GetElementCenter(cell, centre);
    if (problem.scattered ? random() % 10 != 0 : centre[0] >= 0.1) continue;
    marked.Append(
        mfem::Refinement(cell, problem.tetrahedra ? mfem::Refinement::X : mfem::Refinement::XYZ));
  }

  std::vector<Measurement> phases;
  const auto time = [&](const char* phase, const std::function<void()>& step) {
    phases.push_back({problem.name, phase, static_cast<double>(mesh.GetNE())});
    const auto start = std::chrono::steady_clock::now();
    step();
    phases.back().seconds = {
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  };
  time("adapt", [&] { mesh.GeneralRefinement(marked, problem.tetrahedra ? 0 : 1, 1); });
  time("dofs", [&] { space.Update(); });
  time("transfer", [&] { u.Update(); });
  mfem::GridFunction exact(&space);
  exact.ProjectCoefficient(linear);
  exact -= u;
  checked("MFEM's " + problem.name, exact.Normlinf(), 1e-12);
  return phases;
}

std::vector<Measurement> measure(const Problem& problem) {
  if (problem.task == Problem::refinement) return measure_refinement(problem);
  if (problem.edges) return {measure_edges(problem)};
  // Only scalar problems on hexahedra have a path to a sparse matrix on the device.
  const bool has_kernels = !problem.tetrahedra && !problem.elasticity;
#ifdef MFEM_USE_CUDA
  const bool on_device = problem.on_gpu && has_kernels;
#else
  const bool on_device = false;
#endif
  const mfem::Device device(on_device ? "cuda" : "cpu");
  std::vector<Measurement> results;
  if (has_kernels) {
    const auto level =
        problem.task == Problem::action ? AssemblyLevel::PARTIAL : AssemblyLevel::FULL;
    results.push_back(measure_level(problem, level));
    if (on_device) {  // some of its kernels are tuned only for its default rule
      results.push_back(measure_level(problem, level, 1));
      results.back().variant += ", p+2";
    } else {
      results.back().variant += ", on a core";
    }
  }
  if (!on_device && problem.task != Problem::action) {
    results.push_back(measure_level(problem, AssemblyLevel::LEGACY));
  }
  return results;
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) { return benchmark::answer(argc, argv, benchmark::measure); }
