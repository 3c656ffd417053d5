{
  # The sources and defines, which CMakeLists.txt and scripts/ read too. Without the define
  # NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS, terminating a worker in a native call aborts the process.
  'includes': ['native/build.json'],
  'targets': [
    {
      'target_name': 'frame_pacer',
      'sources': ['<@(common_sources)'],
      'include_dirs': ["<!(node -p \"require('node-addon-api').include_dir\")"],
      'defines': ['<@(addon_defines)'],
      # Lets the addon load in a Windows host that is not named node.exe.
      'win_delay_load_hook': 'true',
      # Exceptions are on for every compiler, as std::thread can report a failure only by throwing.
      'cflags_cc!': ['-fno-exceptions'],
      'cflags_cc': ['-fvisibility=hidden'],
      'defines!': ['_HAS_EXCEPTIONS=0'],
      'msvs_settings': {
        'VCCLCompilerTool': {'ExceptionHandling': 1},
      },
      'xcode_settings': {
        'GCC_ENABLE_CPP_EXCEPTIONS': 'YES',
        'GCC_SYMBOLS_PRIVATE_EXTERN': 'YES',
      },
      'conditions': [
        [
          'OS=="linux"', {'sources': ['<@(linux_sources)']},
          'OS=="win"', {'sources': ['<@(win32_sources)']},
          'OS=="mac"', {'sources': ['<@(darwin_sources)']},
          {'sources': ['<@(posix_sources)']},
        ],
      ],
    },
  ],
}
