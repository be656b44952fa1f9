/* runtime/data/output.c: writes a new file beside the old one, and renames it when it is whole. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "runtime/base/signals.h"
#include "runtime/data/file.h"

enum { WRITE_STEP = 4 << 20 };

/* `old` is the file to be replaced, if there is one. Links to it and its permissions are kept. */
static int open_temporary(OutputFile *output, const struct stat *old)
{
    if (old) {
        output->target = realpath(output->name, NULL);
        if (!output->target || access(output->target, W_OK) != 0)
            return -1;
    }
    const char *target = old ? output->target : output->name;
    const char *slash = strrchr(target, '/');
    uint64_t salt = (uint64_t)(clock_seconds() * 1e9) ^ (uintptr_t)output;
    buffer_add(&output->temporary, target, slash ? (size_t)(slash + 1 - target) : 0);
    buffer_printf(&output->temporary, ".hypo-%d-%08x", getpid(), (unsigned)mix_bits(salt));
    if (output->temporary.failed)
        return -1;
    int descriptor =
        open(output->temporary.chars, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor < 0)
        output->temporary.length = 0;
    else if (old)
        fchmod(descriptor, old->st_mode & 0777);
    return descriptor;
}

bool output_open(Context *cx, OutputFile *output, const char *path)
{
    struct stat old;
    *output = (OutputFile){.name = path, .temporary = {.cx = cx}, .descriptor = -1};
    if (!check_files_allowed(cx, path))
        return false;
    bool exists = stat(path, &old) == 0;
    bool direct = exists && (!S_ISREG(old.st_mode) || strncmp(path, "/dev/std", 8) == 0 ||
                             strncmp(path, "/dev/fd/", 8) == 0);
    output->descriptor = direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                : open_temporary(output, exists ? &old : NULL);
    if (output->descriptor < 0)
        return !output->temporary.failed && fail_file_access(cx, "write", path);
    const char *suffix = strrchr(path, '.');
    output->stream = gzdopen(output->descriptor, suffix && !strcmp(suffix, ".gz") ? "wb" : "wbT");
    return output->stream || fail_no_memory(cx, BUFSIZ);
}

bool output_write(Context *cx, OutputFile *output, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length; done += WRITE_STEP) {
        size_t step = length - done < WRITE_STEP ? length - done : WRITE_STEP;
        HeldSignals held = hold_write_signals();
        int written = gzwrite(output->stream, (const char *)bytes + done, (unsigned)step);
        drop_write_signals(&held);
        if (written <= 0)
            return fail_file_access(cx, "write", output->name);
        if (!keep_going(cx))
            return false;
    }
    return true;
}

/* A crash must not leave a file that is not whole where an old one was. */
static bool put_in_place(int descriptor, const char *temporary, const char *target)
{
    bool nothing_to_lose = access(target, F_OK) != 0;
    return (nothing_to_lose || fsync(descriptor) == 0) && rename(temporary, target) == 0;
}

bool output_close(Context *cx, OutputFile *output, bool ok)
{
    bool replaces = output->temporary.length && !output->temporary.failed;
    const char *target = output->target ? output->target : output->name;
    /* zlib closes its descriptor as it writes the last bytes, so another is needed to sync them. */
    int spare = ok && replaces ? fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0) : -1;
    HeldSignals held = hold_write_signals();
    bool written = output->stream && gzclose(output->stream) == Z_OK;
    drop_write_signals(&held);
    if (!output->stream && output->descriptor >= 0)
        close(output->descriptor);
    if (ok && written && replaces)
        written = spare >= 0 && put_in_place(spare, output->temporary.chars, target);
    if (ok && !written)
        ok = fail_file_access(cx, "write", output->name);
    if (spare >= 0)
        close(spare);
    if (!ok && replaces)
        unlink(output->temporary.chars);
    free(output->target);
    buffer_free(&output->temporary);
    return ok;
}
