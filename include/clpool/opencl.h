/* The OpenCL header, at the version clpool needs unless the program has chosen another. */
#ifndef CLPOOL_OPENCL_H
#define CLPOOL_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

/* Apple keeps it in a framework, unless Khronos's headers are installed. */
#if !defined(__APPLE__)
#include <CL/cl.h>
#elif __has_include(<CL/cl.h>)
#include <CL/cl.h>
#else
#include <OpenCL/cl.h>
#endif

#endif
