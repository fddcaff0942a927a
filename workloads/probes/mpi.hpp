// What a program that is compiled for simulation takes MPI's handles to be. They are numbers, in C
// as in Fortran, and 0 is the null handle of every kind.
#pragma once

#include <array>
#include <string_view>

namespace loopcast::probes {

enum class HandleKind { Comm, Datatype, Errhandler, File, Group, Info, Message, Op, Request, Win };

/// Each stands after "MPI_" in the name of its type.
inline constexpr std::array<std::string_view, 10> handle_kinds{
    "Comm", "Datatype", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request", "Win"};

/// Fortran's constants that stand for addresses lie in this common block, at these offsets.
inline constexpr std::string_view fortran_block = "loopcast_mpi";
enum FortranOffset {
  FortranBottom = 0,
  FortranInPlace = 4,
  FortranNoStatus = 8,
  FortranNoStatuses = 28
};
inline constexpr long bottom = -111, in_place = -222;

}  // namespace loopcast::probes

// The predefined handles, numbered from 1. Programs that the wrappers built hold these numbers, so
// new ones go at the end.
// clang-format off
#define LOOPCAST_MPI_HANDLES(X) \
  X(Comm, MPI_COMM_WORLD) X(Comm, MPI_COMM_SELF) X(Info, MPI_INFO_ENV) X(Group, MPI_GROUP_EMPTY) \
  X(Errhandler, MPI_ERRORS_RETURN) X(Errhandler, MPI_ERRORS_ARE_FATAL) X(Op, MPI_MAX) \
  X(Op, MPI_MIN) X(Op, MPI_MAXLOC) X(Op, MPI_MINLOC) X(Op, MPI_SUM) X(Op, MPI_PROD) \
  X(Op, MPI_LAND) X(Op, MPI_LOR) X(Op, MPI_LXOR) X(Op, MPI_BAND) X(Op, MPI_BOR) X(Op, MPI_BXOR) \
  X(Op, MPI_REPLACE) X(Op, MPI_NO_OP) X(Datatype, MPI_CHAR) X(Datatype, MPI_SHORT) \
  X(Datatype, MPI_INT) X(Datatype, MPI_LONG) X(Datatype, MPI_LONG_LONG) \
  X(Datatype, MPI_LONG_LONG_INT) X(Datatype, MPI_SIGNED_CHAR) X(Datatype, MPI_UNSIGNED_CHAR) \
  X(Datatype, MPI_UNSIGNED_SHORT) X(Datatype, MPI_UNSIGNED) X(Datatype, MPI_UNSIGNED_LONG) \
  X(Datatype, MPI_UNSIGNED_LONG_LONG) X(Datatype, MPI_FLOAT) X(Datatype, MPI_DOUBLE) \
  X(Datatype, MPI_LONG_DOUBLE) X(Datatype, MPI_WCHAR) X(Datatype, MPI_C_BOOL) \
  X(Datatype, MPI_INT8_T) X(Datatype, MPI_INT16_T) X(Datatype, MPI_INT32_T) \
  X(Datatype, MPI_INT64_T) X(Datatype, MPI_UINT8_T) X(Datatype, MPI_UINT16_T) \
  X(Datatype, MPI_UINT32_T) X(Datatype, MPI_UINT64_T) X(Datatype, MPI_BYTE) \
  X(Datatype, MPI_PACKED) X(Datatype, MPI_C_COMPLEX) X(Datatype, MPI_C_FLOAT_COMPLEX) \
  X(Datatype, MPI_C_DOUBLE_COMPLEX) X(Datatype, MPI_C_LONG_DOUBLE_COMPLEX) X(Datatype, MPI_AINT) \
  X(Datatype, MPI_OFFSET) X(Datatype, MPI_COUNT) X(Datatype, MPI_LB) X(Datatype, MPI_UB) \
  X(Datatype, MPI_FLOAT_INT) X(Datatype, MPI_LONG_INT) X(Datatype, MPI_DOUBLE_INT) \
  X(Datatype, MPI_SHORT_INT) X(Datatype, MPI_2INT) X(Datatype, MPI_LONG_DOUBLE_INT) \
  X(Datatype, MPI_CXX_BOOL) X(Datatype, MPI_CXX_FLOAT_COMPLEX) \
  X(Datatype, MPI_CXX_DOUBLE_COMPLEX) X(Datatype, MPI_CXX_LONG_DOUBLE_COMPLEX) \
  X(Datatype, MPI_INTEGER) X(Datatype, MPI_INTEGER1) X(Datatype, MPI_INTEGER2) \
  X(Datatype, MPI_INTEGER4) X(Datatype, MPI_INTEGER8) X(Datatype, MPI_REAL) \
  X(Datatype, MPI_REAL4) X(Datatype, MPI_REAL8) X(Datatype, MPI_REAL16) \
  X(Datatype, MPI_DOUBLE_PRECISION) X(Datatype, MPI_COMPLEX) X(Datatype, MPI_DOUBLE_COMPLEX) \
  X(Datatype, MPI_COMPLEX8) X(Datatype, MPI_COMPLEX16) X(Datatype, MPI_LOGICAL) \
  X(Datatype, MPI_LOGICAL1) X(Datatype, MPI_LOGICAL2) X(Datatype, MPI_LOGICAL4) \
  X(Datatype, MPI_LOGICAL8) X(Datatype, MPI_CHARACTER) X(Datatype, MPI_2INTEGER) \
  X(Datatype, MPI_2REAL) X(Datatype, MPI_2DOUBLE_PRECISION)
// clang-format on
