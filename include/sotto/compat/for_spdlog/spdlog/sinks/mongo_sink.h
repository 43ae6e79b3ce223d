// This file keeps the real spdlog's out of a program that has sotto's other headers.
#error "sotto's spdlog has no <spdlog/sinks/mongo_sink.h>"
