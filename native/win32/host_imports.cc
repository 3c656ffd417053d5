// Binds Node-API to whichever program loaded the addon, be it node.exe, electron.exe or a game.
//
// This is for the MinGW and zig builds. With MSVC, node-gyp and cmake-js add a delay-load hook that
// does the same. The compiler calls an imported `f` through the pointer `__imp_f`, so defining
// those pointers leaves the linker no executable's name to record. The build defines
// FRAME_PACER_IMPORTS as `IMPORT(f) IMPORT(g) ...`, for every function of Node-API.

#include "api.h"

namespace {

FARPROC FromHost(const char* name) {
  const HMODULE shared_node = GetModuleHandleW(L"libnode.dll");
  return GetProcAddress(shared_node ? shared_node : GetModuleHandleW(nullptr), name);
}

}  // namespace

#define IMPORT(name) FARPROC __imp_##name = FromHost(#name);

extern "C" {
FRAME_PACER_IMPORTS
}
