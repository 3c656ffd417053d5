// A timerfd that the event loop polls: no thread hop, and no timer slack.

#include <sys/timerfd.h>
#include <unistd.h>

#include <cstddef>
#include <utility>

#include "../posix/libuv.h"
#include "../posix/timespec.h"
#include "../waker.h"

namespace frame_pacer {
namespace {

class TimerfdWaker final : public Waker {
 public:
  static std::weak_ptr<Waker> Open(Napi::Function listener) {
    const Napi::Env env = listener.Env();
    uv_loop_s* loop = nullptr;
    if (!uv_poll_init || napi_get_uv_event_loop(env, &loop) != napi_ok) return {};
    auto waker = std::make_shared<TimerfdWaker>(env);
    if (waker->fd_ < 0 || uv_poll_init(loop, waker->poll(), waker->fd_) != 0) return {};

    uv_handle_set_data(waker->poll(), waker.get());
    uv_poll_start(waker->poll(), kUvReadable, OnReadable);
    waker->KeepAlive(false);
    napi_create_reference(env, listener, 1, &waker->listener_);
    // Closing a handle takes a turn of the loop, so the hook has to be an async one.
    napi_add_async_cleanup_hook(env, OnCleanup, waker.get(), &waker->cleanup_);
    waker->self_ = waker;
    return waker;
  }

  explicit TimerfdWaker(napi_env env) : env_(env) {}

  ~TimerfdWaker() override {
    if (fd_ >= 0) close(fd_);
  }

  // Setting the timer also clears its readiness, which saves a read() on every frame.
  void WakeAt(Nanos deadline) override {
    if (deadline == kNever && state_ == State::kOff) return;
    state_ = deadline == kNever ? State::kOff : State::kSet;
    itimerspec setting{};
    if (state_ == State::kSet) setting.it_value = platform::ToTimespec(deadline);
    timerfd_settime(fd_, TFD_TIMER_ABSTIME, &setting, nullptr);
  }

  void WakeAfterDecoy(Nanos deadline, Nanos decoy) override {
    WakeAt(decoy);
    state_ = State::kDecoy;
    after_decoy_ = deadline;
  }

  void KeepAlive(bool on) override { (on ? uv_ref : uv_unref)(poll()); }

  void Close() override {
    // Its environment can end while it is closing.
    if (fd_ < 0) return;
    napi_delete_reference(env_, std::exchange(listener_, nullptr));
    // Many loads can come and go in one turn of the loop, so the descriptor does not wait for it.
    uv_close(poll(), [](uv_handle_s* poll) {
      const auto last_owner = std::move(Of(poll).self_);
      napi_remove_async_cleanup_hook(last_owner->cleanup_);
    });
    state_ = State::kOff;
    close(std::exchange(fd_, -1));
  }

 private:
  enum class State { kOff, kDecoy, kSet, kFired };

  uv_handle_s* poll() { return reinterpret_cast<uv_handle_s*>(poll_.get()); }

  static TimerfdWaker& Of(uv_handle_s* poll) {
    return *static_cast<TimerfdWaker*>(uv_handle_get_data(poll));
  }

  static void OnReadable(uv_handle_s* poll, int /*status*/, int /*events*/) {
    TimerfdWaker& waker = Of(poll);
    if (waker.state_ == State::kDecoy) return waker.WakeAt(waker.after_decoy_);
    waker.state_ = State::kFired;
    waker.CallListener();
    if (waker.state_ == State::kFired) waker.WakeAt(kNever);
  }

  // Plain Node-API, because every call can fail while a worker is terminated, and that is no error.
  // No async context is given: each limiter restores its own, and one here costs CPU every frame.
  void CallListener() {
    napi_handle_scope scope;
    if (napi_open_handle_scope(env_, &scope) != napi_ok) return;
    napi_value listener, error;
    bool threw = false;
    if (napi_get_reference_value(env_, listener_, &listener) == napi_ok &&
        napi_make_callback(env_, nullptr, listener, listener, 0, nullptr, nullptr) != napi_ok &&
        napi_is_exception_pending(env_, &threw) == napi_ok && threw &&
        napi_get_and_clear_last_exception(env_, &error) == napi_ok) {
      napi_fatal_exception(env_, error);
    }
    napi_close_handle_scope(env_, scope);
  }

  static void OnCleanup(napi_async_cleanup_hook_handle /*hook*/, void* data) {
    static_cast<TimerfdWaker*>(data)->Close();
  }

  const napi_env env_;
  int fd_ = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
  const std::unique_ptr<std::byte[]> poll_ =
      std::make_unique<std::byte[]>(uv_handle_size(kUvPollHandle));
  State state_ = State::kOff;
  Nanos after_decoy_ = kNever;
  napi_ref listener_ = nullptr;
  napi_async_cleanup_hook_handle cleanup_ = nullptr;
  std::shared_ptr<TimerfdWaker> self_;
};

}  // namespace

const char* LoopWakerName() { return "timerfd"; }

std::weak_ptr<Waker> OpenLoopWaker(Napi::Function listener) { return TimerfdWaker::Open(listener); }

}  // namespace frame_pacer
