// The formats that programs read, as a table. docs/formats.md names their specifications.
#pragma once

#include <string_view>

#include "line_steps.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The text that goes before and after something.
struct affixes {
  std::string_view before{};
  std::string_view after{};
};

enum class value_syntax {
  json,
  doubles,  // JSON for a reader that holds every number as a double
  indexed,  // JSON for a search index, as indexed_fields.hpp describes
  otlp,     // JSON in which each value is an object that names its type, and a time is nanoseconds
  logfmt,   // not JSON, but with its escapes inside quotes
};

// Describes the lines of one structured format. It is constant data, and needs no lock.
struct layout {
  std::string_view name;
  value_syntax syntax = value_syntax::json;
  // Every part is escaped for JSON. Five parts differ between the records of one site, and
  // structured_encoder needs them in this order: the time; the message and the thread, either way
  // round; the context, right after the thread; and the fields.
  line_step steps[15];
  level_names levels{};
  // Where fields lie beside the line's own keys, a field with one of these keys is renamed.
  std::string_view taken_keys[10]{};
  // These follow the fields, in this order. An id or the service is there only if the record has a
  // field of that name.
  std::string_view after_fields{};
  std::string_view trace_id{};
  std::string_view span_id{};
  std::string_view after_ids{};
  affixes service{};
  // A record whose line would be longer is written in parts. 0 means no limit.
  std::size_t line_limit = 0;
};

inline constexpr bool if_present = true;  // for line_step::is_optional

// clang-format off
SOTTO_DETAIL_LOCAL inline constexpr layout layouts[] = {
    {.name = "json",
     .steps = {{R"({"time":")",     line_part::utc,     R"(Z")"},
               {R"(,"level":")",    line_part::level,   R"(")"},
               {R"(,"v":)",         line_part::v,       "", if_present},
               {R"(,"file":")",     line_part::path,    R"(")"},
               {R"(,"line":)",      line_part::line},
               {R"(,"channel":")",  line_part::channel, R"(")", if_present},
               {R"(,"pid":)",       line_part::pid},
               {R"(,"thread":)",    line_part::thread},
               {R"(,"context":")",  line_part::context, R"(")", if_present},
               {R"(,"message":")",  line_part::message, R"(")"},
               {R"(,"fields":{)",   line_part::fields,  "}", if_present},
               {"}\n"}}},

    {.name = "logfmt",
     .syntax = value_syntax::logfmt,
     .steps = {{"time=",         line_part::utc,     "Z"},
               {" level=",       line_part::level},
               {" v=",           line_part::v,       "", if_present},
               {R"( msg=")",     line_part::message, R"(")"},
               {R"( file=")",    line_part::path,    R"(")"},
               {" line=",        line_part::line},
               {R"( channel=")", line_part::channel, R"(")", if_present},
               {" pid=",         line_part::pid},
               {" thread=",      line_part::thread},
               {R"( context=")", line_part::context, R"(")", if_present},
               {"",              line_part::fields},
               {"\n"}},
     .taken_keys = {"time", "level", "v", "msg", "file", "line", "channel", "pid", "thread",
                    "context"}},

    {.name = "ecs",
     .syntax = value_syntax::indexed,
     .steps = {{R"({"@timestamp":")",                  line_part::utc,      R"(Z")"},
               {R"(,"log.level":")",                   line_part::level,    R"(")"},
               {R"(,"message":")",                     line_part::message,  R"(","ecs.version":"1.6.0")"},
               {R"(,"log.logger":")",                  line_part::channel,  R"(")", if_present},
               {R"(,"log.origin":{"file":{"name":")",  line_part::path,     R"(")"},
               {R"(,"line":)",                         line_part::line,     "}"},
               {R"(,"function":")",                    line_part::function, R"(")", if_present},
               {"}"},
               {R"(,"v":)",                            line_part::v,        "", if_present},
               {R"(,"process.pid":)",                  line_part::pid},
               {R"(,"process.thread.id":)",            line_part::thread},
               {R"(,"context":")",                     line_part::context,  R"(")", if_present},
               {R"(,"fields":{)",                      line_part::fields,   "}", if_present},
               {"}\n"}},
     .trace_id = R"(,"trace.id":)",
     .span_id = R"(,"span.id":)",
     .service = {R"(,"service.name":)"},
     .line_limit = 10'000'000},  // Filebeat reads 10 MiB of a line.

    {.name = "gcp",
     .syntax = value_syntax::doubles,
     .steps = {{R"({"time":")",     line_part::utc,      R"(Z")"},
               {R"(,"severity":")", line_part::level,    R"(")"},
               {R"(,"message":")",  line_part::message,  R"(")"},
               {R"(,"logging.googleapis.com/sourceLocation":{"file":")", line_part::path, R"(")"},
               {R"(,"line":")",     line_part::line,     R"(")"},
               {R"(,"function":")", line_part::function, R"(")", if_present},
               {"}"},
               {R"(,"v":)",         line_part::v,        "", if_present},
               {R"(,"channel":")",  line_part::channel,  R"(")", if_present},
               {R"(,"pid":)",       line_part::pid},
               {R"(,"thread":)",    line_part::thread},
               {R"(,"context":")",  line_part::context,  R"(")", if_present},
               {R"(,"fields":{)",   line_part::fields,   "}", if_present},
               {"}\n"}},
     .levels = {{"CRITICAL", "ERROR", "WARNING", "INFO", "DEBUG", "DEFAULT"}},
     .trace_id = R"(,"logging.googleapis.com/trace":)",
     .span_id = R"(,"logging.googleapis.com/spanId":)",
     .line_limit = 250'000},  // An entry has 256 KiB, with the labels that the agent adds.

    {.name = "otel",
     .syntax = value_syntax::otlp,
     .steps = {{R"({"resourceLogs":[{"scopeLogs":[{)"},
               {R"("scope":{"name":")",                                line_part::channel, R"("},)", if_present},
               {R"("logRecords":[{"timeUnixNano":")",                  line_part::utc,     R"(")"},
               {R"(,"severityNumber":)",                               line_part::level},
               {R"(,"body":{"stringValue":")",                         line_part::message, R"("},"attributes":[)"},
               {R"({"key":"code.file.path","value":{"stringValue":")", line_part::path,    R"("}})"},
               {R"(,{"key":"code.line.number","value":{"intValue":")", line_part::line,    R"("}})"},
               {R"(,{"key":"v","value":{"intValue":")",                line_part::v,       R"("}})", if_present},
               {R"(,{"key":"thread.id","value":{"intValue":")",        line_part::thread,  R"("}})"},
               {R"(,{"key":"context","value":{"stringValue":")",       line_part::context, R"("}})", if_present},
               {"",                                                    line_part::fields},
               {R"({"key":"process.pid","value":{"intValue":")",       line_part::pid,     R"("}})"},
               {"]}}]}\n"}},
     .levels = {{R"(21,"severityText":"FATAL")", R"(17,"severityText":"ERROR")",
                 R"(13,"severityText":"WARN")", R"(9,"severityText":"INFO")",
                 R"(5,"severityText":"DEBUG")", R"(1,"severityText":"TRACE")"}},
     .taken_keys = {"code.file.path", "code.line.number", "v", "thread.id", "context"},
     .after_fields = "]",
     .trace_id = R"(,"traceId":)",
     .span_id = R"(,"spanId":)",
     .after_ids = R"(}]}],"resource":{"attributes":[)",
     .service = {R"({"key":"service.name","value":{"stringValue":)", "}},"},
     .line_limit = 1'000'000},  // The Collector reads 1 MiB of a line.
};
// clang-format on

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
