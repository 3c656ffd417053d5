#include "timer_thread.h"

#include <system_error>
#include <utility>

namespace frame_pacer {

std::unique_ptr<TimerThread> TimerThread::Start(std::function<void()> on_due) {
  auto alarm = platform::MakeAlarm();
  if (!alarm) return nullptr;
  std::unique_ptr<TimerThread> timer(new TimerThread(std::move(alarm), std::move(on_due)));
  try {
    timer->thread_ = std::thread(&TimerThread::Run, timer.get());
  } catch (const std::system_error&) {
    return nullptr;
  }
  return timer;
}

TimerThread::TimerThread(std::unique_ptr<platform::Alarm> alarm, std::function<void()> on_due)
    : alarm_(std::move(alarm)), on_due_(std::move(on_due)) {}

TimerThread::~TimerThread() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    orders_.quit = true;
  }
  alarm_->Interrupt();
  if (thread_.joinable()) thread_.join();
}

void TimerThread::SetDeadline(Nanos deadline) {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (std::exchange(orders_.deadline, deadline) == deadline) return;
  }
  alarm_->Interrupt();
}

void TimerThread::SetPriority(Priority level) {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    orders_.priority = level;
  }
  alarm_->Interrupt();
}

void TimerThread::Run() {
  // On a busy machine a frame would otherwise queue for a core twice: here, and on its own thread.
  platform::RaiseOwnThread();
  const auto priority = platform::MakeThreadPriority();
  Priority level = Priority::kNormal;
  platform::SharpenTimers();
  for (;;) {
    Orders orders;
    bool due;
    {
      const std::lock_guard<std::mutex> lock(mutex_);
      orders = orders_;
      due = platform::Now() >= orders.deadline;
      if (due) orders_.deadline = kNever;
    }
    if (orders.quit) return;
    if (orders.priority != level) {
      level = orders.priority;
      priority->Set(level);
      // Linux resets timer slack when a thread leaves a real-time policy.
      platform::SharpenTimers();
    }
    if (due) {
      on_due_();
    } else {
      alarm_->WaitUntil(orders.deadline);
    }
  }
}

}  // namespace frame_pacer
