/* OpenCL, loaded at its first call. Each name stands for a function of ours, which passes the call
 * on, or fails with CL_PLATFORM_NOT_FOUND_KHR where the system has no OpenCL. A program that links
 * clpool may thus link its own OpenCL too. A function needs a line here and in opencl_functions.h.
 */
#ifndef CLP_OPENCL_H
#define CLP_OPENCL_H

#include <clpool/opencl.h>

/* Why there is no OpenCL and what to install, or NULL if it is loaded. */
const char *clp_opencl_absence(void);

#define clBuildProgram clp_clBuildProgram
#define clCreateBuffer clp_clCreateBuffer
#define clCreateCommandQueue clp_clCreateCommandQueue
#define clCreateContext clp_clCreateContext
#define clCreateImage clp_clCreateImage
#define clCreateKernel clp_clCreateKernel
#define clCreateProgramWithBinary clp_clCreateProgramWithBinary
#define clCreateProgramWithSource clp_clCreateProgramWithSource
#define clEnqueueBarrierWithWaitList clp_clEnqueueBarrierWithWaitList
#define clEnqueueCopyBuffer clp_clEnqueueCopyBuffer
#define clEnqueueFillBuffer clp_clEnqueueFillBuffer
#define clEnqueueMapBuffer clp_clEnqueueMapBuffer
#define clEnqueueMarkerWithWaitList clp_clEnqueueMarkerWithWaitList
#define clEnqueueNDRangeKernel clp_clEnqueueNDRangeKernel
#define clEnqueueReadBuffer clp_clEnqueueReadBuffer
#define clEnqueueUnmapMemObject clp_clEnqueueUnmapMemObject
#define clEnqueueWriteBuffer clp_clEnqueueWriteBuffer
#define clFinish clp_clFinish
#define clFlush clp_clFlush
#define clGetCommandQueueInfo clp_clGetCommandQueueInfo
#define clGetContextInfo clp_clGetContextInfo
#define clGetDeviceIDs clp_clGetDeviceIDs
#define clGetDeviceInfo clp_clGetDeviceInfo
#define clGetEventInfo clp_clGetEventInfo
#define clGetImageInfo clp_clGetImageInfo
#define clGetKernelWorkGroupInfo clp_clGetKernelWorkGroupInfo
#define clGetMemObjectInfo clp_clGetMemObjectInfo
#define clGetPlatformIDs clp_clGetPlatformIDs
#define clGetPlatformInfo clp_clGetPlatformInfo
#define clGetProgramBuildInfo clp_clGetProgramBuildInfo
#define clGetProgramInfo clp_clGetProgramInfo
#define clReleaseCommandQueue clp_clReleaseCommandQueue
#define clReleaseContext clp_clReleaseContext
#define clReleaseEvent clp_clReleaseEvent
#define clReleaseKernel clp_clReleaseKernel
#define clReleaseMemObject clp_clReleaseMemObject
#define clReleaseProgram clp_clReleaseProgram
#define clRetainCommandQueue clp_clRetainCommandQueue
#define clRetainContext clp_clRetainContext
#define clRetainEvent clp_clRetainEvent
#define clRetainKernel clp_clRetainKernel
#define clRetainMemObject clp_clRetainMemObject
#define clRetainProgram clp_clRetainProgram
#define clSetKernelArg clp_clSetKernelArg
#define clWaitForEvents clp_clWaitForEvents

typedef void(CL_CALLBACK *clp_build_listener)(cl_program, void *);
typedef void(CL_CALLBACK *clp_context_listener)(const char *, const void *, size_t, void *);

#define CLP_CALL(function, parameters, arguments) cl_int function parameters;
#define CLP_MAKE(type, function, parameters, arguments) type function parameters;
#include "runtime/opencl_functions.h"
#undef CLP_CALL
#undef CLP_MAKE

#endif
