/* The part of filesystem.h that is about open files. */
#include "base/filesystem.h"

#include "base/posix/facts.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ANYONES (S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)
/* macOS refuses a transfer of 2 GiB. */
#define MOST_AT_ONCE ((size_t)1 << 30)

clp_file clp_open(const char *path, clp_opening purpose)
{
    static const int flags[] = {
        [CLP_TO_READ] = O_RDONLY | O_NONBLOCK,
        [CLP_TO_WRITE] = O_WRONLY,
        [CLP_TO_UPDATE] = O_RDWR | O_CREAT,
    };
    return open(path, flags[purpose] | O_CLOEXEC, ANYONES);
}

clp_file clp_create(const char *path, const char *model)
{
    struct stat old;
    const bool has_model = model && stat(model, &old) == 0;
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          has_model ? S_IRUSR | S_IWUSR : ANYONES);
    /* Not every user or file system can keep these, which is no reason to lose the contents. */
    if (has_model && file >= 0) {
        (void)!fchown(file, old.st_uid, old.st_gid);
        (void)fchmod(file, old.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    return file;
}

static bool transfer(clp_file file, char *data, size_t size, bool writes)
{
    while (size) {
        const size_t asked = size < MOST_AT_ONCE ? size : MOST_AT_ONCE;
        const ssize_t done = writes ? write((int)file, data, asked) : read((int)file, data, asked);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return clp_fail_with(done ? errno : EIO);
        data += done;
        size -= (size_t)done;
    }
    return true;
}

bool clp_read(clp_file file, void *data, size_t size)
{
    return transfer(file, data, size, false);
}

bool clp_write(clp_file file, const void *data, size_t size)
{
    return transfer(file, (char *)data, size, true);
}

bool clp_sync(clp_file file)
{
    return fsync((int)file) == 0;
}

bool clp_close(clp_file file)
{
    return close((int)file) == 0;
}

static bool set_lock(clp_file file, int command, short type, int32_t byte)
{
    struct flock lock = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    while (fcntl((int)file, command, &lock) != 0)
        if (errno != EINTR)
            return clp_fail_with(errno == EACCES ? EAGAIN : errno);
    return true;
}

bool clp_lock_byte(clp_file file, int32_t byte, bool waits)
{
    return set_lock(file, waits ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK, byte);
}

void clp_unlock_byte(clp_file file, int32_t byte)
{
    set_lock(file, F_OFD_SETLK, F_UNLCK, byte);
}

bool clp_facts_of_file(clp_file file, clp_file_facts *facts)
{
    struct stat found;
    return fstat((int)file, &found) == 0 && clp_facts_from(&found, facts);
}

bool clp_has_trusted_owner(clp_file file)
{
    struct stat found;
    return fstat((int)file, &found) == 0 && (found.st_uid == geteuid() || found.st_uid == 0);
}

FILE *clp_open_stream(const char *path)
{
    return fopen(path, "rb");
}

int64_t clp_bytes_left_in(FILE *stream)
{
    const off_t start = ftello(stream);
    if (start < 0 || fseeko(stream, 0, SEEK_END) != 0)
        return -1;
    const off_t end = ftello(stream);
    return fseeko(stream, start, SEEK_SET) == 0 ? end - start : 0;
}

static bool map_file(int file, int access, clp_mapping *mapping)
{
    clp_file_facts facts;
    if (!clp_facts_of_file(file, &facts))
        return false;
    if (facts.size > SIZE_MAX)
        return clp_fail_with(ENOMEM);
    void *data = mmap(NULL, (size_t)facts.size, access, MAP_SHARED, file, 0);
    *mapping = (clp_mapping){data == MAP_FAILED ? NULL : data, (size_t)facts.size};
    return mapping->data != NULL;
}

bool clp_map_stream(FILE *stream, clp_mapping *mapping)
{
    return map_file(fileno(stream), PROT_READ, mapping);
}

bool clp_map_to_write(const char *path, size_t size, clp_mapping *mapping)
{
    const char zeros[1 << 16] = {0};
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    const off_t end = lseek(file, 0, SEEK_END);
    bool is_long = end >= 0;
    for (size_t at = (size_t)end; is_long && at < size; at += sizeof zeros)
        is_long = clp_write(file, zeros, size - at < sizeof zeros ? size - at : sizeof zeros);
    const bool is_mapped = is_long && map_file(file, PROT_READ | PROT_WRITE, mapping);
    const int failure = errno;
    close(file);
    return is_mapped || clp_fail_with(failure);
}

bool clp_mapping_sync(const clp_mapping *mapping)
{
    return msync(mapping->data, mapping->size, MS_SYNC) == 0;
}

void clp_unmap(clp_mapping *mapping)
{
    if (mapping->data)
        munmap(mapping->data, mapping->size);
    mapping->data = NULL;
}
