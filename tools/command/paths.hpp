// Names the files that a folder's listing gives.
#pragma once

#include <sotto/detail/base/concat.hpp>
#include <string>
#include <string_view>

namespace sotto_tool {

inline std::string path_in(std::string_view folder, std::string_view name) {
  return sotto::detail::concat({folder, folder.ends_with('/') ? "" : "/", name});
}

}  // namespace sotto_tool
