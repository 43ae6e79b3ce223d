// Values of the standard's types, for two source files of which only one has fmt's headers for
// them.
#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <tuple>
#include <variant>
#include <vector>

// The two files use different `Integer`s, so that the linker does not merge their code.
template <class Integer, class Visit>
void for_each_sample(const Visit& visit) {
  using std::chrono::duration;
  using list = std::vector<Integer>;
  visit(list{1, 2});
  visit(std::array<list, 2>{list{}, list{3}});
  visit(std::set<Integer>{1, 2});
  visit(std::map<std::string, list>{{"a\n", {1}}, {"b", {}}});
  visit(std::pair<Integer, char>{1, 'c'});
  visit(std::tuple<Integer, bool, double, const char*>{1, true, 0.1, "x y"});
  visit(std::variant<Integer, std::string>{"text"});
  visit(std::variant<std::monostate, Integer>{});
  visit(duration<Integer, std::micro>(-15));
  visit(duration<Integer, std::ratio<60>>(2));
  visit(duration<Integer, std::ratio<86400>>(2));
  visit(std::vector{duration<Integer, std::ratio<2, 3>>(1)});
}

template <class Integer, class Visit>
void for_each_time(const Visit& visit) {
  using milliseconds = std::chrono::duration<Integer, std::milli>;
  using seconds = std::chrono::duration<Integer>;
  visit(std::chrono::sys_time<milliseconds>(milliseconds(1'700'000'000'025)));
  visit(std::chrono::sys_time<seconds>(seconds(-1)));
}

void log_samples_without_fmt_headers();
