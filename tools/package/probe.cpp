// CMake compiles this with the library's flags, and reads the string back from the object file.
#include <sotto/detail/base/abi.hpp>
#include <sotto/detail/base/sanitizer.hpp>

#define FACT(name, value) " SOTTO_PACKAGE_" #name "=" SOTTO_DETAIL_TEXT_OF(value)

extern const char sotto_facts[];
const char sotto_facts[] =
    FACT(ABI, SOTTO_DETAIL_LIBRARY_ABI) FACT(SANITIZER, SOTTO_DETAIL_SANITIZER);
