#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "platform.h"

namespace frame_pacer {

// A thread that sleeps until a deadline, then calls a function. Destroying it joins the thread.
class TimerThread {
 public:
  // Null if the OS will not give a thread or a timer.
  static std::unique_ptr<TimerThread> Start(std::function<void()> on_due);
  ~TimerThread();

  // Replaces the last deadline. kNever cancels it, though a call may already be on its way.
  void SetDeadline(Nanos deadline);
  void SetPriority(Priority level);

 private:
  struct Orders {
    Nanos deadline = kNever;
    Priority priority = Priority::kNormal;
    bool quit = false;
  };

  TimerThread(std::unique_ptr<platform::Alarm> alarm, std::function<void()> on_due);
  void Run();

  const std::unique_ptr<platform::Alarm> alarm_;
  const std::function<void()> on_due_;
  std::mutex mutex_;
  Orders orders_;
  std::thread thread_;
};

}  // namespace frame_pacer
