// The few libuv calls that the addon makes, from libuv's stable 1.x ABI.
//
// They are declared here because Node-API's headers have no uv.h, and they are weak so that the
// addon still loads in a host that does not export them.

#pragma once

#include <cstddef>

extern "C" {

struct uv_loop_s;
struct uv_handle_s;

constexpr int kUvPollHandle = 8;   // UV_POLL
constexpr int kUvReadable = 1;     // UV_READABLE
constexpr int kUvBlockSignal = 0;  // UV_LOOP_BLOCK_SIGNAL

#define FRAME_PACER_WEAK __attribute__((weak, visibility("default")))

FRAME_PACER_WEAK int uv_loop_configure(uv_loop_s* loop, int option, ...);
FRAME_PACER_WEAK size_t uv_handle_size(int type);
FRAME_PACER_WEAK void* uv_handle_get_data(const uv_handle_s* handle);
FRAME_PACER_WEAK void uv_handle_set_data(uv_handle_s* handle, void* data);
FRAME_PACER_WEAK int uv_poll_init(uv_loop_s* loop, uv_handle_s* poll, int fd);
FRAME_PACER_WEAK int uv_poll_start(uv_handle_s* poll, int events,
                                   void (*callback)(uv_handle_s*, int status, int events));
FRAME_PACER_WEAK void uv_ref(uv_handle_s* handle);
FRAME_PACER_WEAK void uv_unref(uv_handle_s* handle);
FRAME_PACER_WEAK void uv_close(uv_handle_s* handle, void (*callback)(uv_handle_s*));

#undef FRAME_PACER_WEAK
}
