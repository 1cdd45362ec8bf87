kernel_test_support = static_library(
  'kernel_test_support',
  'folds.c',
  'harness.c',
  'random_problem.c',
  'sizes.c',
  dependencies: test_dep,
)
kernel_tests = {}
foreach name : ['recipes', 'classes', 'variants', 'gpu_paths', 'pitfalls', 'range', 'lines', 'rounding', 'fused']
  kernel_tests += {
    name: executable(
      'test_' + name,
      'test_' + name + '.c',
      link_with: kernel_test_support,
      dependencies: test_dep,
    ),
  }
  test(
    name,
    kernel_tests[name],
    suite: ['kernels'] + (name in ['gpu_paths', 'pitfalls'] ? ['thorough'] : []),
    env: test_env + {'CK_FORK': 'no', 'CK_EXCLUDE_TAGS': 'thorough'},
    timeout: 1800,
    priority: name == 'variants' ? 20 : 10,
  )
endforeach
foreach name : ['pitfalls', 'variants', 'lines', 'rounding', 'fused']
  test(
    name + '_thoroughly',
    kernel_tests[name],
    suite: 'thorough',
    env: test_env + {'CK_FORK': 'no', 'CK_INCLUDE_TAGS': 'thorough'},
    timeout: 1800,
  )
endforeach
foreach name, cases : {'range': {}, 'variants': {'CK_RUN_CASE': 'random'}}
  test(
    name + '_flushing_subnormals',
    kernel_tests[name],
    suite: 'thorough',
    env: test_env + cases + {
      'CK_FORK': 'no',
      'CK_EXCLUDE_TAGS': 'thorough',
      'POCL_EXTRA_BUILD_FLAGS': '-cl-denorms-are-zero',
    },
    timeout: 1800,
    priority: 10,
  )
endforeach

# PoCL runs a work-group's items in turn, which can hide a missing barrier. Oclgrind exits with 0
# whatever it reports, so a wrapper reads its log.
oclgrind = find_program('oclgrind', required: false)
if oclgrind.found() and is_linux
  foreach name : ['variants', 'lines']
    test(
      name + '_under_oclgrind',
      find_program('under_oclgrind.sh'),
      args: [oclgrind.full_path(), kernel_tests[name]],
      suite: 'oclgrind',
      env: test_env,
      timeout: 1800,
      priority: 10,
    )
  endforeach
endif
