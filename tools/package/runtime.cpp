// The back end, for the library sotto.
#include <sotto/runtime.hpp>

// The build files probe the flags that they can see, which leaves out Meson's add_global_arguments.
#if !SOTTO_DETAIL_PACKAGED
#pragma message(                                                                           \
    "sotto: flags that its build could not see change the ABI or the sanitizer, so every " \
    "file that logs will compile the back end. Put them in cpp_args or CMAKE_CXX_FLAGS.")
#endif
