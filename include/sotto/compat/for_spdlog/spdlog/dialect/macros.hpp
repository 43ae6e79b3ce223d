// Defines SPDLOG_INFO and its kin. Patterns print the place of these statements alone, and
// both SPDLOG_ACTIVE_LEVEL and SOTTO_FLOOR compile them out.
#pragma once

#include "../logger.h"

#ifdef SPDLOG_NO_SOURCE_LOC
#define SPDLOG_LOGGER_CALL(logger, level, ...) \
  (logger)->log(::spdlog::source_loc{}, level, __VA_ARGS__)
#else
#define SPDLOG_LOGGER_CALL(logger, level, ...)                                                \
  (logger)->log(::spdlog::dialect::literal_place(__FILE__, __LINE__, SPDLOG_FUNCTION), level, \
                __VA_ARGS__)
#endif

// The template argument makes the condition a constant, so that the text goes at -O0 too.
#define SOTTO_SPDLOG_ABOVE_FLOOR(logger, level, ...)                                      \
  (::std::bool_constant<SOTTO_IS_COMPILED_OUT(::spdlog::dialect::to_sotto(level))>::value \
       ? void()                                                                           \
       : (SPDLOG_LOGGER_CALL(logger, level, __VA_ARGS__), void()))

#if SPDLOG_ACTIVE_LEVEL <= SPDLOG_LEVEL_TRACE
#define SPDLOG_LOGGER_TRACE(logger, ...) \
  SOTTO_SPDLOG_ABOVE_FLOOR(logger, ::spdlog::level::trace, __VA_ARGS__)
#define SPDLOG_TRACE(...) SPDLOG_LOGGER_TRACE(&::spdlog::dialect::current_logger(), __VA_ARGS__)
#else
#define SPDLOG_LOGGER_TRACE(logger, ...) (void)0
#define SPDLOG_TRACE(...) (void)0
#endif

#if SPDLOG_ACTIVE_LEVEL <= SPDLOG_LEVEL_DEBUG
#define SPDLOG_LOGGER_DEBUG(logger, ...) \
  SOTTO_SPDLOG_ABOVE_FLOOR(logger, ::spdlog::level::debug, __VA_ARGS__)
#define SPDLOG_DEBUG(...) SPDLOG_LOGGER_DEBUG(&::spdlog::dialect::current_logger(), __VA_ARGS__)
#else
#define SPDLOG_LOGGER_DEBUG(logger, ...) (void)0
#define SPDLOG_DEBUG(...) (void)0
#endif

#if SPDLOG_ACTIVE_LEVEL <= SPDLOG_LEVEL_INFO
#define SPDLOG_LOGGER_INFO(logger, ...) \
  SOTTO_SPDLOG_ABOVE_FLOOR(logger, ::spdlog::level::info, __VA_ARGS__)
#define SPDLOG_INFO(...) SPDLOG_LOGGER_INFO(&::spdlog::dialect::current_logger(), __VA_ARGS__)
#else
#define SPDLOG_LOGGER_INFO(logger, ...) (void)0
#define SPDLOG_INFO(...) (void)0
#endif

#if SPDLOG_ACTIVE_LEVEL <= SPDLOG_LEVEL_WARN
#define SPDLOG_LOGGER_WARN(logger, ...) \
  SOTTO_SPDLOG_ABOVE_FLOOR(logger, ::spdlog::level::warn, __VA_ARGS__)
#define SPDLOG_WARN(...) SPDLOG_LOGGER_WARN(&::spdlog::dialect::current_logger(), __VA_ARGS__)
#else
#define SPDLOG_LOGGER_WARN(logger, ...) (void)0
#define SPDLOG_WARN(...) (void)0
#endif

#if SPDLOG_ACTIVE_LEVEL <= SPDLOG_LEVEL_ERROR
#define SPDLOG_LOGGER_ERROR(logger, ...) \
  SOTTO_SPDLOG_ABOVE_FLOOR(logger, ::spdlog::level::err, __VA_ARGS__)
#define SPDLOG_ERROR(...) SPDLOG_LOGGER_ERROR(&::spdlog::dialect::current_logger(), __VA_ARGS__)
#else
#define SPDLOG_LOGGER_ERROR(logger, ...) (void)0
#define SPDLOG_ERROR(...) (void)0
#endif

#if SPDLOG_ACTIVE_LEVEL <= SPDLOG_LEVEL_CRITICAL
#define SPDLOG_LOGGER_CRITICAL(logger, ...) \
  SOTTO_SPDLOG_ABOVE_FLOOR(logger, ::spdlog::level::critical, __VA_ARGS__)
#define SPDLOG_CRITICAL(...) \
  SPDLOG_LOGGER_CRITICAL(&::spdlog::dialect::current_logger(), __VA_ARGS__)
#else
#define SPDLOG_LOGGER_CRITICAL(logger, ...) (void)0
#define SPDLOG_CRITICAL(...) (void)0
#endif
