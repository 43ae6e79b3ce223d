// The attributes that programs borrow from glog for their own declarations.
#pragma once

#include "../../detail/base/compiler.hpp"

#ifndef GLOG_EXPORT
#define GLOG_EXPORT SOTTO_DETAIL_EXPORT
#endif
#ifndef GLOG_NO_EXPORT
#define GLOG_NO_EXPORT SOTTO_DETAIL_LOCAL
#endif
#ifndef GLOG_DEPRECATED
#define GLOG_DEPRECATED __attribute__((deprecated))
#endif
