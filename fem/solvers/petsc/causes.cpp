// Translates PETSc's KSPConvergedReason and PCFailedReason into advice for the user.

#include "cementite/fem/solvers/petsc/causes.hpp"

#include "cementite/core/error.hpp"

namespace cementite::detail::petsc {
namespace {

const char* preconditioner_failure(KSP ksp) {
  PC pc = nullptr;
  PCFailedReason reason = PC_NOERROR;
  CEMENTITE_PETSC(KSPGetPC, ksp, &pc);
  CEMENTITE_PETSC(PCGetFailedReason, pc, &reason);
  switch (reason) {
    case PC_FACTOR_STRUCT_ZEROPIVOT:
    case PC_FACTOR_NUMERIC_ZEROPIVOT:
      return "the factorisation met a zero pivot; K is singular, or needs the pivoting of "
             "-pc_type lu -pc_factor_mat_solver_type mumps";
    case PC_FACTOR_OUTMEMORY:
      return "the factorisation ran out of memory; try -pc_type gamg";
    default:
      return "the preconditioner or one of its inner solvers failed; K may be singular, or need "
             "another -pc_type";
  }
}

const char* explanation(KSP ksp, KSPConvergedReason reason) {
  switch (reason) {
    case KSP_DIVERGED_INDEFINITE_MAT:
      return "K is not positive definite; check the signs of the coefficients and that every "
             "body is held, or try -ksp_type gmres";
    case KSP_DIVERGED_INDEFINITE_PC:
      return "the preconditioner is not symmetric positive definite, perhaps because K is "
             "singular or indefinite; check that every body is held, or try -ksp_type gmres";
    case KSP_DIVERGED_NONSYMMETRIC:
      return "K or the preconditioner is not symmetric; try -ksp_type gmres";
    case KSP_DIVERGED_NANORINF:
      return "NaN or infinity arose; K may be singular, or need another -pc_type";
    case KSP_DIVERGED_PC_FAILED:
      return preconditioner_failure(ksp);
    default:
      return "the iteration broke down or ran away; K may be singular, or need another -ksp_type "
             "or -pc_type";
  }
}

}  // namespace

std::string cause_of_divergence(KSP ksp) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  const char* name = nullptr;
  CEMENTITE_PETSC(KSPGetConvergedReason, ksp, &reason);
  CEMENTITE_PETSC(KSPGetConvergedReasonString, ksp, &name);
  return text(explanation(ksp, reason), " (", name, ")");
}

}  // namespace cementite::detail::petsc
