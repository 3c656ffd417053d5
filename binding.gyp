{
  'targets': [
    {
      'target_name': 'frame_pacer',
      'sources': [
        'native/addon.cc',
        'native/spin.cc',
        'native/thread_waker.cc',
        'native/timer_thread.cc',
      ],
      'include_dirs': ["<!(node -p \"require('node-addon-api').include_dir\")"],
      'defines': [
        'NAPI_VERSION=8',
        'NAPI_DISABLE_CPP_EXCEPTIONS',
        # Without this, terminating a worker inside a native call aborts the process.
        'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
      ],
      # std::thread can report a failure only by throwing.
      'cflags_cc!': ['-fno-exceptions'],
      'cflags_cc': ['-fvisibility=hidden'],
      'conditions': [
        ['OS=="linux"', {
          'sources': [
            'native/linux/loop_waker.cc',
            'native/linux/priority.cc',
            'native/linux/sleeper.cc',
            'native/posix/alarm.cc',
            'native/posix/clock.cc',
          ],
        }],
      ],
    },
  ],
}
