// Writes the log that the sotto command is asked about: seeded requests of a web service, in the
// format and the file that the environment gives.
#include <array>
#include <random>
#include <sotto/log.hpp>
#include <string_view>

#include "command_line.hpp"

int main(int argc, char** argv) {
  return bench::run_program(argc, argv, [](const bench::arguments& given) {
    constexpr std::array<std::string_view, 4> routes = {"/api/orders", "/api/accounts", "/login",
                                                        "/static/app.js"};
    std::mt19937 random(26);
    for (int left = given.number("records"); left > 0; --left) {
      const auto ms = random() % (2U << random() % 11);
      const std::string_view route = routes[random() % routes.size()];
      if (left % 1000 == 0) {
        SOTTO_ERROR("upstream timed out for request {}", left).with("route", route).with("ms", ms);
      } else {
        SOTTO_INFO("served request {}", left)
            .with("route", route)
            .with("ms", ms)
            .with("status", 200);
      }
    }
  });
}
