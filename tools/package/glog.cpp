// glog's back end, which a program links only if it uses the dialect.
#include <sotto/compat/sotto_detail/glog/back_end.hpp>
