#include "base/hazards.h"

#include "base/files.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux's PF_FORKNOEXEC, in the seventh field after the name in a process's stat file. */
#define FORKED_WITHOUT_EXEC 0x40
#define FLAGS_FIELD 7
/* glibc's record of a thread has its start routine within this many words after its robust list. */
#define THREAD_RECORD_WORDS 128
#define FEW_FILES 16

static bool is_forked(void)
{
    char text[512] = "";
    const int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *field = read(file, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(file);
    for (int i = 0; field && i < FLAGS_FIELD; i++)
        field = strchr(field + 1, ' ');
    return field && strtoul(field, NULL, 10) & FORKED_WITHOUT_EXEC;
}

/* The kernel knows where each thread's robust list is, and that leads to the thread's record.
 * NULL for one that has yet to start. Thread 0 is the caller. */
static bool find_thread_record(long thread, void **record)
{
    size_t size;
    return syscall(SYS_get_robust_list, thread, record, &size) == 0;
}

/* A sanitizer starts every thread in its own code, which hides whose thread it is. */
static bool starts_are_hidden(void)
{
    Dl_info creator, libc;
    return dladdr(dlsym(RTLD_DEFAULT, "pthread_create"), &creator) &&
           dladdr(dlsym(RTLD_DEFAULT, "pthread_getattr_np"), &libc) &&
           creator.dli_fbase != libc.dli_fbase;
}

/* Reads through `memory`, the process's file of that name, since the thread may end meanwhile. */
static bool may_start_in(const char *library, long thread, int memory)
{
    void *record, *words[THREAD_RECORD_WORDS];
    if (memory < 0 || starts_are_hidden() || !find_thread_record(0, &record) || !record)
        return true;
    if (!find_thread_record(thread, &record))
        return errno != ESRCH;
    const ssize_t bytes = pread(memory, words, sizeof words, (off_t)(uintptr_t)record);
    for (ssize_t i = 0; i < bytes / (ssize_t)sizeof(void *); i++) {
        Dl_info place;
        if (words[i] && dladdr(words[i], &place) && strstr(clp_file_name(place.dli_fname), library))
            return true;
    }
    return false;
}

bool clp_fork_left_threads_of(const char *library)
{
    DIR *threads = is_forked() ? opendir("/proc/self/task") : NULL;
    if (!threads)
        return false;
    const int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    bool has_one = false;
    for (const struct dirent *entry; !has_one && (entry = readdir(threads));) {
        const long thread = strtol(entry->d_name, NULL, 10);
        has_one = thread && thread != getpid() && thread != syscall(SYS_gettid) &&
                  may_start_in(library, thread, memory);
    }
    if (memory >= 0)
        close(memory);
    closedir(threads);
    return !has_one;
}

size_t clp_stack_left(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return SIZE_MAX;
    void *bottom = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom;
    return left < size ? left : SIZE_MAX;
}

bool clp_can_wait_for_children(void)
{
    struct sigaction action = {0};
    sigaction(SIGCHLD, NULL, &action);
    return action.sa_handler != SIG_IGN && !(action.sa_flags & SA_NOCLDWAIT);
}

int clp_folder_fault(const char *folder, uint64_t bytes)
{
    char copy[CLP_PATH_SIZE];
    if (!clp_path_join(copy, "", folder))
        return ENAMETOOLONG;
    char *nearest = copy;
    struct stat facts;
    while (stat(nearest, &facts) != 0) {
        if (errno != ENOENT || strcmp(nearest, ".") == 0)
            return errno;
        nearest = dirname(nearest);
    }
    if (!S_ISDIR(facts.st_mode))
        return ENOTDIR;
    struct statvfs disk;
    if (!clp_may_write(nearest) || statvfs(nearest, &disk) != 0)
        return errno;
    /* Some file systems report no size at all. */
    const uint64_t blocks = geteuid() == 0 ? disk.f_bfree : disk.f_bavail;
    const bool is_full = (disk.f_blocks && blocks * disk.f_frsize < bytes) ||
                         (disk.f_files && disk.f_ffree < FEW_FILES);
    return is_full ? ENOSPC : 0;
}

/* Linux may wake all of PoCL's workers on one core. PoCL can pin the Nth worker to the Nth core,
 * which is right only if it has the whole machine. */
void clp_spread_pocl_workers(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN) && !getenv("POCL_MAX_PTHREAD_COUNT") &&
        !getenv("POCL_CPU_MAX_CU_COUNT"))
        setenv("POCL_AFFINITY", "1", 0);
}
