// The formats that programs read, as a table. docs/formats.md names their specifications.
#pragma once

#include <string_view>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What goes before and after something.
struct affixes {
  std::string_view before{};
  std::string_view after{};
};

enum class value_syntax {
  json,
  otlp,    // JSON in which each value is an object that names its type
  logfmt,  // not JSON, but with its escapes inside quotes
};

struct layout {
  std::string_view name;
  value_syntax syntax = value_syntax::json;
  // A line up to its fields. The three | stand for the time, and then the message and the thread
  // in either order. The site gives $L (its level), $V (verbosity), $F (file), $N (line), $P
  // (function) and $C (channel). What is in <> is left out if the site has no such part.
  std::string_view line;
  bool is_thread_first = false;
  std::string_view levels;  // from fatal to trace, each ended by a blank
  affixes context;
  affixes fields{};
  std::string_view taken_keys[9]{};  // where fields lie beside the line's own keys
  bool has_arrays = false;           // or else a range is a string
  // What follows the fields. An id or the service is there if a record has the field of that name.
  std::string_view after_fields{};
  std::string_view trace_id{};
  std::string_view span_id{};
  std::string_view after_ids{};
  affixes service{};
  std::string_view end;
  // All that follows the context if there are no fields. nvcc cannot default it to `end`.
  std::string_view plain_end;
};

// clang-format off
SOTTO_DETAIL_LOCAL inline constexpr layout layouts[] = {
    {.name = "json",
     .line = R"({"time":"|Z","level":"$L"<,"v":$V>,"file":"$F","line":$N<,"channel":"$C">)"
             R"(,"thread":|,"message":"|")",
     .is_thread_first = true,
     .levels = "fatal error warning info verbose verbose ",
     .context = {R"(,"context":")", "\""},
     .fields = {R"(,"fields":{)", "}"},
     .end = "}\n",
     .plain_end = "}\n"},

    {.name = "logfmt",
     .syntax = value_syntax::logfmt,
     .line = R"(time=|Z level=$L< v=$V> msg="|" file="$F" line=$N< channel="$C"> thread=|)",
     .levels = "fatal error warning info debug trace ",
     .context = {R"( context=")", "\""},
     .taken_keys = {"time", "level", "v", "msg", "file", "line", "channel", "thread", "context"},
     .end = "\n",
     .plain_end = "\n"},

    {.name = "ecs",
     .line = R"({"@timestamp":"|Z","log.level":"$L","message":"|","ecs.version":"1.6.0")"
             R"(<,"log.logger":"$C">,"log.origin":{"file":{"name":"$F","line":$N})"
             R"(<,"function":"$P">}<,"v":$V>,"process.thread.id":|)",
     .levels = "fatal error warning info debug trace ",
     .context = {R"(,"context":")", "\""},
     .fields = {R"(,"fields":{)", "}"},
     .has_arrays = true,
     .trace_id = R"(,"trace.id":)",
     .span_id = R"(,"span.id":)",
     .service = {R"(,"service.name":)"},
     .end = "}\n",
     .plain_end = "}\n"},

    {.name = "gcp",
     .line = R"({"time":"|Z","severity":"$L","message":"|")"
             R"(,"logging.googleapis.com/sourceLocation":{"file":"$F","line":"$N"<,"function":"$P">})"
             R"(<,"v":$V><,"channel":"$C">,"thread":|)",
     .levels = "CRITICAL ERROR WARNING INFO DEBUG DEFAULT ",
     .context = {R"(,"context":")", "\""},
     .fields = {R"(,"fields":{)", "}"},
     .has_arrays = true,
     .trace_id = R"(,"logging.googleapis.com/trace":)",
     .span_id = R"(,"logging.googleapis.com/spanId":)",
     .end = "}\n",
     .plain_end = "}\n"},

    {.name = "otel",
     .syntax = value_syntax::otlp,
     .line = R"({"resourceLogs":[{"scopeLogs":[{<"scope":{"name":"$C"},>"logRecords":[{)"
             R"("timeUnixNano":"|","severityNumber":$L,"body":{"stringValue":"|"},"attributes":[)"
             R"({"key":"code.file.path","value":{"stringValue":"$F"}},)"
             R"({"key":"code.line.number","value":{"intValue":"$N"}},)"
             R"(<{"key":"v","value":{"intValue":"$V"}},>)"
             R"({"key":"thread.id","value":{"intValue":"|"}})",
     .levels = R"(21,"severityText":"FATAL" 17,"severityText":"ERROR" 13,"severityText":"WARN" )"
               R"(9,"severityText":"INFO" 5,"severityText":"DEBUG" 1,"severityText":"TRACE" )",
     .context = {R"(,{"key":"context","value":{"stringValue":")", R"("}})"},
     .taken_keys = {"code.file.path", "code.line.number", "v", "thread.id", "context"},
     .has_arrays = true,
     .after_fields = "]",
     .trace_id = R"(,"traceId":)",
     .span_id = R"(,"spanId":)",
     .after_ids = "}]}]",
     .service = {R"(,"resource":{"attributes":[{"key":"service.name","value":{"stringValue":)",
                 "}}]}"},
     .end = "}]}\n",
     .plain_end = "]}]}]}]}\n"},
};
// clang-format on

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
