#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int sf_folder_lock(const char *path, int operation)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (descriptor < 0 || flock(descriptor, operation) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

int sf_run_folder_lock(const char *path, GError **error)
{
    int descriptor = sf_folder_lock(path, LOCK_EX | LOCK_NB);

    if (descriptor < 0 && errno == EWOULDBLOCK)
        sf_fail(error, SF_ERROR_SETTINGS,
                "the run folder %s is in use by another sfbulk process; let that one end, or stop "
                "it first",
                path);
    else if (descriptor < 0)
        sf_fail_errno(error, SF_ERROR_SETTINGS, "cannot open the run folder %s", path);
    return descriptor;
}
