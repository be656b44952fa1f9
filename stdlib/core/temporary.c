/* stdlib/core/temporary.c: a folder for files that are not meant to last. */
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interp/call.h"
#include "interp/native.h"

enum { OPEN_FOLDERS = 8 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static bool make_folder(Context *cx, Buffer *path)
{
    const char *parent = getenv("TMPDIR"); // NOLINT(concurrency-mt-unsafe)
    if (!parent || !*parent)
        parent = P_tmpdir;
    if (cx->runtime->no_files)
        return fail(cx, "cannot make a folder: the host program allows no access to files");
    buffer_printf(path, "%s/hypo-XXXXXX", parent);
    if (path->failed)
        return false;
    char room[128];
    return mkdtemp(path->chars) ||
           fail(cx, "cannot make a folder in %s: %s", parent, strerror_r(errno, room, sizeof room));
}

static Value native_in_temporary_folder(Vm *vm, const Value *args)
{
    Buffer path = {.cx = vm->cx};
    Value result = FAILED;
    if (make_folder(vm->cx, &path)) {
        Value folder = text_of(vm, path.chars);
        result = failed(folder) ? FAILED : vm_call(vm, args[0], &folder, 1);
        release(folder);
        /* Links are removed, never followed. What cannot be removed does not undo the work. */
        nftw(buffer_text(&path), remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    }
    buffer_free(&path);
    return result;
}

const Native temporary_natives[] = {
    {"in_temporary_folder(f)", native_in_temporary_folder, NATIVE_EFFECT,
     .help =
         "Gives f(folder), for the path of a new and empty folder. The folder and all in it are\n"
         "removed when f ends, also by an error.\n"
         "    in_temporary_folder(fn(folder) { write(folder + \"/v.npy\", [1, 2]); "
         "read_array(folder + \"/v.npy\") })"},
    {0},
};
