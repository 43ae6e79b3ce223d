// One side of a process that holds two builds of sotto. The same object serves as either side.
#include <sotto/capture.hpp>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>

#include <cstdio>
#include <memory>
#include <string>

#include "side.hpp"

namespace {

std::string name;
std::string sunk;
sotto::sink_handle sink;
std::unique_ptr<sotto::capture> captured;

void start(const char* side_name, const char* spec, bool async) {
  name = side_name;
  const auto mode = async ? sotto::delivery_mode::async : sotto::delivery_mode::sync;
  if (const auto error = sotto::configure({.mode = mode,
                                           .file = name + ".log",
                                           .format = name + " file: {message}",
                                           .on_fatal = sotto::fatal_action::throw_error,
                                           .backtrace_frames = 0})) {
    std::puts(error->c_str());
  }
  if (const auto error = sotto::set_spec(spec)) std::puts(error->c_str());
  sink = sotto::add_sink([](const sotto::record& record) { sunk += record.text; },
                         {.format = name + " sink: {message} {fields}"});
  captured = std::make_unique<sotto::capture>();
}

void speak() {
  const sotto::scoped_field side("side", name);
  SOTTO_INFO("info of the {}", name);
  SOTTO_DEBUG() << "debug of the " << name;
  try {
    SOTTO_CHECK_EQ(name, "nobody");
  } catch (const sotto::fatal_error& error) {
    const bool from_here = error.file() == __FILE__;
    std::printf("%s caught: %s%s\n", name.c_str(), error.what(), from_here ? "" : ", misplaced");
  }
}

void whisper() { SOTTO_INFO("last words"); }

void finish() {
  for (const std::string& message : captured->messages()) {
    std::printf("%s capture: %s\n", name.c_str(), message.c_str());
  }
  captured.reset();
  sink.remove();
  std::fputs(sunk.c_str(), stdout);
}

}  // namespace

extern "C" const side this_side{start, speak, whisper, finish};
