// Gives JavaScript SDL 3's SDL_DelayPrecise, as delayPrecise(milliseconds).

#include <node_api.h>

#include <cstddef>
#include <cstdint>

// Declared here, so that the linter runs without SDL's headers.
extern "C" void SDL_DelayPrecise(std::uint64_t nanoseconds);

namespace {

constexpr double kNanosecondsPerMs = 1e6;

napi_value DelayPrecise(napi_env env, napi_callback_info info) {
  std::size_t count = 1;
  napi_value argument = nullptr;
  double ms = 0;
  if (napi_get_cb_info(env, info, &count, &argument, nullptr, nullptr) != napi_ok ||
      napi_get_value_double(env, argument, &ms) != napi_ok) {
    napi_throw_type_error(env, nullptr, "delayPrecise() takes a number of milliseconds");
  } else if (ms > 0) {
    SDL_DelayPrecise(static_cast<std::uint64_t>(ms * kNanosecondsPerMs));
  }
  return nullptr;
}

}  // namespace

NAPI_MODULE_INIT() {
  napi_value function = nullptr;
  napi_create_function(env, "delayPrecise", NAPI_AUTO_LENGTH, DelayPrecise, nullptr, &function);
  napi_set_named_property(env, exports, "delayPrecise", function);
  return exports;
}
