#include "cementite/fem/io/picture/parse_vtu.hpp"

#include <vtkExecutive.h>
#include <vtkNew.h>
#include <vtkXMLUnstructuredGridReader.h>

#include <mutex>

#include "cementite/core/error.hpp"

namespace cementite::detail {

vtkSmartPointer<vtkUnstructuredGrid> parse_vtu(const std::string& vtu) {
  static std::mutex mutex;  // VTK makes its factories on first use, with no lock
  const std::scoped_lock lock(mutex);
  const vtkNew<vtkXMLUnstructuredGridReader> reader;
  reader->ReadFromInputStringOn();
  reader->SetInputString(vtu);
  if (reader->GetExecutive()->Update() == 0) {
    throw MemoryError(text("VTK could not take a grid of ", vtu.size(), " bytes"));
  }
  return reader->GetOutput();
}

}  // namespace cementite::detail
