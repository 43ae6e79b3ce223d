// To vmodule this file is glog_part.
#pragma once

#include <glog/logging.h>

template <class Text>
void verbose_in_header(const Text& when) {
  VLOG(1) << "header 1 " << when;
  VLOG(2) << "header 2 " << when;
}
