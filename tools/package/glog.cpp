// glog's back end, for the library sotto-glog.
#include <sotto/compat/sotto_detail/glog/back_end.hpp>
