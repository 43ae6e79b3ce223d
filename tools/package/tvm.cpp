// TVM's back end, which a program links only if it uses the dialect.
#include <sotto/compat/sotto_detail/tvm/back_end.hpp>
