// Names the operating system for glog's headers, which must define macros for it and include
// <unistd.h> as glog does. Only platform/ may test for a system itself.
#pragma once

#ifndef _WIN32
#include <unistd.h>
#endif

#if defined(_WIN32)
#define SOTTO_DETAIL_ON_WINDOWS
#elif defined(__linux__)
#define SOTTO_DETAIL_ON_LINUX
#elif defined(__APPLE__)
#define SOTTO_DETAIL_ON_MACOS
#elif defined(__FreeBSD__)
#define SOTTO_DETAIL_ON_FREEBSD
#elif defined(__NetBSD__)
#define SOTTO_DETAIL_ON_NETBSD
#endif
