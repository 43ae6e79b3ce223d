// What the sotto command does, apart from reading its arguments. Each returns the exit status.
#pragma once

#include <cstdint>
#include <optional>
#include <sotto/detail/base/buffer.hpp>
#include <sotto/detail/filter/spec.hpp>
#include <string>
#include <vector>

namespace sotto_tool {

inline constexpr int success = 0;
inline constexpr int failure = 1;
inline constexpr int bad_usage = 2;

// Writes and empties `text`. It exits if the output has failed: there is no point in going on.
void print(sotto::detail::buffer& text);

// Returns whether there were any.
bool report_errors(const sotto::detail::spec& parsed);

struct dump_request {
  std::vector<std::string> files;
  std::string format = "text";
  std::string spec = "99";
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::vector<std::string> texts;       // --grep
  std::vector<std::string> conditions;  // --where
  std::size_t last = SIZE_MAX;
  bool follow = false;
};

int dump(const dump_request& request);

// With no folders, lists the one that holds default-named recordings and control sockets.
int list(std::vector<std::string> folders);

int explain(const std::string& spec_text, const std::vector<std::string>& files);

}  // namespace sotto_tool
