// What main() can ask of a side. It uses no type of sotto's or of the standard library's.
#pragma once

struct side {
  void (*start)(const char* name, const char* spec, bool async);
  void (*speak)();
  void (*whisper)();  // logs one record, and does nothing that would flush it
  void (*finish)();
};

extern "C" const side this_side;
