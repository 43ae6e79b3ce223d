// TVM's back end, for the library sotto-tvm.
#include <sotto/compat/sotto_detail/tvm/back_end.hpp>
