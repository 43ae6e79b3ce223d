// TVM's logging interface, on sotto.
//
//   ICHECK_EQ(shape.size(), 3) << "bad shape";   // throws tvm::runtime::InternalError
//   VLOG_CONTEXT << "FoldConstant";
//   VLOG(1) << "visit " << node;                 // TVM_LOG_DEBUG='relay/fold.cc=1'
//
// DLOG, VLOG and DCHECK are compiled in only if the macro TVM_LOG_DEBUG is defined, and not as 0.
// dmlc-core takes this header with -DDMLC_USE_LOGGING_LIBRARY='<sotto/compat/tvm.hpp>', and TVM
// itself takes for_tvm/tvm/runtime/logging.h. docs/migration.md lists the differences.
#pragma once

#ifdef SOTTO_DETAIL_HAS_GLOG_MACROS
#error "<glog/logging.h> and <sotto/compat/tvm.hpp> both define LOG: use one in a source file"
#endif
#define SOTTO_DETAIL_HAS_TVM_MACROS

#if defined(TVM_USE_LIBBACKTRACE) && !defined(SOTTO_USE_LIBBACKTRACE)
#define SOTTO_USE_LIBBACKTRACE TVM_USE_LIBBACKTRACE
#endif

// Programs rely on TVM's header for these.
#include <ctime>
#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "sotto_detail/tvm/front.hpp"

// A level is DEBUG, INFO, WARNING, ERROR, FATAL or DFATAL, which is FATAL where DLOG is compiled
// in and else ERROR. LOG is a std::ostream, and always evaluates its operands.
// LOG(FATAL) and a failed check print nothing, and throw.
#define LOG(level) SOTTO_DETAIL_TVM_##level
#define LOG_IF(level, condition) SOTTO_DETAIL_STREAM_IF((condition), SOTTO_DETAIL_TVM_##level)

#define CHECK(condition) SOTTO_DETAIL_TVM_CHECK("", (condition), #condition)
#define CHECK_EQ(a, b) SOTTO_DETAIL_TVM_CHECK_OP("", eq, a, b, #a " == " #b)
#define CHECK_NE(a, b) SOTTO_DETAIL_TVM_CHECK_OP("", ne, a, b, #a " != " #b)
#define CHECK_LT(a, b) SOTTO_DETAIL_TVM_CHECK_OP("", lt, a, b, #a " < " #b)
#define CHECK_LE(a, b) SOTTO_DETAIL_TVM_CHECK_OP("", le, a, b, #a " <= " #b)
#define CHECK_GT(a, b) SOTTO_DETAIL_TVM_CHECK_OP("", gt, a, b, #a " > " #b)
#define CHECK_GE(a, b) SOTTO_DETAIL_TVM_CHECK_OP("", ge, a, b, #a " >= " #b)
#define CHECK_NOTNULL(pointer) SOTTO_DETAIL_TVM_NOTNULL("", pointer, #pointer)

#define ICHECK(condition) SOTTO_DETAIL_TVM_CHECK("InternalError: ", (condition), #condition)
#define ICHECK_EQ(a, b) SOTTO_DETAIL_TVM_CHECK_OP("InternalError: ", eq, a, b, #a " == " #b)
#define ICHECK_NE(a, b) SOTTO_DETAIL_TVM_CHECK_OP("InternalError: ", ne, a, b, #a " != " #b)
#define ICHECK_LT(a, b) SOTTO_DETAIL_TVM_CHECK_OP("InternalError: ", lt, a, b, #a " < " #b)
#define ICHECK_LE(a, b) SOTTO_DETAIL_TVM_CHECK_OP("InternalError: ", le, a, b, #a " <= " #b)
#define ICHECK_GT(a, b) SOTTO_DETAIL_TVM_CHECK_OP("InternalError: ", gt, a, b, #a " > " #b)
#define ICHECK_GE(a, b) SOTTO_DETAIL_TVM_CHECK_OP("InternalError: ", ge, a, b, #a " >= " #b)
#define ICHECK_NOTNULL(pointer) SOTTO_DETAIL_TVM_NOTNULL("InternalError: ", pointer, #pointer)

#define DLOG(level) SOTTO_DETAIL_STREAM_IF(SOTTO_DETAIL_TVM_DLOG_IS_ON, SOTTO_DETAIL_TVM_##level)
#define DLOG_IF(level, condition) \
  SOTTO_DETAIL_STREAM_IF(SOTTO_DETAIL_TVM_DLOG_IS_ON && (condition), SOTTO_DETAIL_TVM_##level)
#define VLOG(level)                                                                                \
  SOTTO_DETAIL_DIALECT_VLOG(SOTTO_DETAIL_TVM_FRONT, "tvm", level, SOTTO_DETAIL_TVM_COMPILED, true) \
      << ::sotto::detail::tvm_contexts()

// Prefixes each VLOG of this thread with its operands and ": ", until the scope ends.
#define VLOG_CONTEXT SOTTO_DETAIL_TVM_CONTEXT(SOTTO_DETAIL_VARIABLE)

#define DCHECK(condition) SOTTO_DETAIL_TVM_IF_COMPILED CHECK(condition)
#define DCHECK_EQ(a, b) SOTTO_DETAIL_TVM_IF_COMPILED CHECK_EQ(a, b)
#define DCHECK_NE(a, b) SOTTO_DETAIL_TVM_IF_COMPILED CHECK_NE(a, b)
#define DCHECK_LT(a, b) SOTTO_DETAIL_TVM_IF_COMPILED CHECK_LT(a, b)
#define DCHECK_LE(a, b) SOTTO_DETAIL_TVM_IF_COMPILED CHECK_LE(a, b)
#define DCHECK_GT(a, b) SOTTO_DETAIL_TVM_IF_COMPILED CHECK_GT(a, b)
#define DCHECK_GE(a, b) SOTTO_DETAIL_TVM_IF_COMPILED CHECK_GE(a, b)

// Plain statements if `quit` is true. If it is false, they run the optional last argument, such as
// `break`, in place of failing or logging; by default that is `return false`.
#define COND_CHECK(quit, ...) SOTTO_DETAIL_TVM_COND(quit, __VA_ARGS__, return false, )
#define COND_CHECK_EQ(quit, a, ...) \
  SOTTO_DETAIL_TVM_COND_OP(quit, eq, #a " == ", a, __VA_ARGS__, return false, )
#define COND_CHECK_GE(quit, a, ...) \
  SOTTO_DETAIL_TVM_COND_OP(quit, ge, #a " >= ", a, __VA_ARGS__, return false, )
#define COND_LOG(quit, ...) SOTTO_DETAIL_TVM_COND_LOG(quit, __VA_ARGS__, return false, )
