// The link between a generated file of different statements and the program that times them, shared
// with the program that checks their output.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace bench {

inline constexpr std::size_t cold_statement_count = 1000;

using cold_statement = void (*)(int id, double millis, const std::string& path);

const std::array<cold_statement, cold_statement_count>& cold_statements();

// Returns the statement that logs this id: first each in turn, and then any at random.
inline std::size_t cold_statement_for(int id) {
  auto bits = static_cast<std::uint64_t>(id);
  if (bits < cold_statement_count) return bits;
  for (int round = 0; round < 2; ++round) {
    bits *= 0x9e3779b97f4a7c15;
    bits ^= bits >> 32;
  }
  return bits % cold_statement_count;
}

}  // namespace bench
