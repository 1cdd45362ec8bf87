# The shim takes the place of these in everything that links the harness.
wrapped = [
  'calloc', 'free', 'malloc', 'realloc', 'strdup', 'clBuildProgram', 'clCreateBuffer',
  'clCreateCommandQueue', 'clCreateContext', 'clCreateKernel', 'clCreateProgramWithBinary',
  'clCreateProgramWithSource', 'clEnqueueMapBuffer', 'clEnqueueMarkerWithWaitList',
  'clEnqueueNDRangeKernel', 'clEnqueueReadBuffer',
  'clEnqueueUnmapMemObject', 'clFinish', 'clFlush', 'clGetCommandQueueInfo', 'clGetContextInfo',
  'clGetDeviceIDs', 'clGetDeviceInfo', 'clGetEventInfo', 'clGetKernelWorkGroupInfo',
  'clGetMemObjectInfo', 'clGetPlatformIDs', 'clGetPlatformInfo', 'clGetProgramBuildInfo',
  'clGetProgramInfo', 'clReleaseCommandQueue', 'clReleaseContext', 'clReleaseEvent',
  'clReleaseKernel', 'clReleaseMemObject', 'clReleaseProgram', 'clRetainCommandQueue',
  'clRetainContext', 'clRetainEvent', 'clRetainKernel', 'clRetainMemObject', 'clRetainProgram',
  'clSetKernelArg', 'clWaitForEvents',
]
harness_dep = declare_dependency(
  link_whole: static_library(
    'runtime_harness',
    'harness.c',
    'shim_memory.c',
    'shim_opencl.c',
    dependencies: test_dep,
  ),
  link_args: '-Wl,--wrap=clp_context_check_driver,--wrap=' + ',--wrap='.join(wrapped).replace('=cl', '=clp_cl'),
  dependencies: test_dep,
)

many_programs = ['runtime', 'thorough']
suites = {'huge': 'slow', 'images': many_programs, 'limits': many_programs, 'operands': many_programs}
names = ['buffers', 'copies', 'events', 'faults', 'first_use', 'grids', 'host_memory', 'huge', 'images', 'limits', 'operands', 'overlap', 'slabs']
if is_linux
  names += ['compiling', 'contexts', 'devices', 'disk_cache', 'lifetimes', 'pocl', 'programs', 'threads']
endif
foreach name : names + (clblast.found() ? ['clblast'] : [])
  program = executable('test_' + name, name + '.c', dependencies: harness_dep)
  test(
    name,
    program,
    env: test_env + {'CK_EXCLUDE_TAGS': 'thorough'},
    suite: suites.get(name, 'runtime'),
    timeout: name == 'huge' ? 3600 : 600,
  )
  if name == 'slabs'
    test('slabs_thoroughly', program, env: test_env + {'CK_INCLUDE_TAGS': 'thorough'}, suite: 'thorough', timeout: 600)
  endif
endforeach

# For ./dev drivers and ./dev startup.
foreach name : ['best_device', 'count_programs', 'first_run', 'warm_plan']
  executable(name, name + '.c', dependencies: internal_dep)
endforeach
