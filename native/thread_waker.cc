// The portable waker: a timer thread that signals a thread-safe function.

#include "timer_thread.h"
#include "waker.h"

namespace frame_pacer {
namespace {

class ThreadWaker final : public Waker {
 public:
  static std::weak_ptr<Waker> Open(Napi::Function listener) {
    const Napi::Env env = listener.Env();
    auto waker = std::make_shared<ThreadWaker>();
    waker->env_ = env;
    waker->timer_ = TimerThread::Start([self = waker.get()] {
      napi_call_threadsafe_function(self->function_, nullptr, napi_tsfn_nonblocking);
    });
    if (!waker->timer_) return {};
    // The listener is also the async resource, so that it can answer tools that inspect handles.
    if (napi_create_threadsafe_function(env, listener, listener,
                                        Napi::String::New(env, "frame-pacer"), 0, 1, nullptr,
                                        nullptr, nullptr, nullptr, &waker->function_) != napi_ok) {
      return {};
    }
    waker->KeepAlive(false);
    // Hooks run last-in first-out, so this one joins the thread before the function is torn down.
    napi_add_env_cleanup_hook(env, OnCleanup, waker.get());
    waker->self_ = waker;
    return waker;
  }

  void WakeAt(Nanos deadline) override {
    if (deadline > platform::Now()) return timer_->SetDeadline(deadline);
    // What is already due needs no trip through the thread.
    timer_->SetDeadline(kNever);
    napi_call_threadsafe_function(function_, nullptr, napi_tsfn_nonblocking);
  }

  void KeepAlive(bool on) override {
    (on ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env_, function_);
  }

  void SetPriority(Priority level) override { timer_->SetPriority(level); }

  void Close() override {
    napi_remove_env_cleanup_hook(env_, OnCleanup, this);
    OnCleanup(this);
  }

 private:
  static void OnCleanup(void* data) {
    const auto waker = std::move(static_cast<ThreadWaker*>(data)->self_);
    waker->timer_.reset();
    napi_release_threadsafe_function(waker->function_, napi_tsfn_abort);
  }

  napi_env env_ = nullptr;
  napi_threadsafe_function function_ = nullptr;
  std::unique_ptr<TimerThread> timer_;
  std::shared_ptr<ThreadWaker> self_;
};

}  // namespace

std::weak_ptr<Waker> OpenThreadWaker(Napi::Function listener) {
  return ThreadWaker::Open(listener);
}

}  // namespace frame_pacer
