// The one source file of the compiled runtime.
#include <sotto/runtime.hpp>
