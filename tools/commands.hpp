// What the sotto command does, apart from reading its arguments. Each returns the exit status.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sotto_tool {

inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_usage = 2;

struct dump_request {
  std::string file;
  std::string format = "text";
  std::string spec = "99";
  std::size_t last = SIZE_MAX;
  bool follow = false;
};

int dump(const dump_request& request);

// With no folders, lists the one that holds default-named recordings.
int list(std::vector<std::string> folders);

int explain(const std::string& spec_text, const std::vector<std::string>& files);

}  // namespace sotto_tool
