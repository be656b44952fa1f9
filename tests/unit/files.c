/* tests/unit/files.c: gzip, encodings, pipes and safe replacement; .npy and IDX arrays. */
#include <criterion/criterion.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/data/array.h"

#define BYTES(literal) ((Slice){literal, sizeof(literal) - 1})

static Runtime runtime;
static Context cx;
static char folder[] = "/tmp/hypo-files-XXXXXX";

static void start(void)
{
    runtime_init(&runtime, 2);
    context_init(&cx, &runtime);
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static void stop(void)
{
    static const char *const names[] = {"a", "a.gz", "link"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(names[i]);
    cr_expect_eq(rmdir(folder), 0, "a temporary file was left behind");
    runtime_destroy(&runtime);
}

TestSuite(files, .init = start, .fini = stop);

static bool save(const char *path, Slice bytes)
{
    OutputFile output;
    bool ok =
        output_open(&cx, &output, path) && output_write(&cx, &output, bytes.chars, bytes.length);
    return output_close(&cx, &output, ok);
}

static bool holds(const char *path, const char *encoding, Slice wanted)
{
    DataFile file;
    FileView view = {0};
    bool ok = file_open(&cx, &file, path, encoding) && file_view(&cx, &file, 0, file.size, &view) &&
              slice_equal((Slice){view.items, view.count}, wanted);
    mem_free(view.items);
    file_close(&file);
    return ok;
}

static void expect_error(bool ok, const char *words)
{
    cr_expect(!ok && strstr(cx.fault.message, words), "no \"%s\" in: %s", words, cx.fault.message);
    recover(&cx);
}

Test(files, gzip_is_unpacked_and_a_cut_is_noticed)
{
    struct stat status;
    Buffer text = {.cx = &cx};
    for (int i = 0; i < 50000; i++)
        buffer_printf(&text, "%d\n", i);
    Slice bytes = {text.chars, text.length};
    cr_assert(save("a.gz", bytes) && stat("a.gz", &status) == 0);
    cr_expect((size_t)status.st_size < bytes.length / 2 && holds("a.gz", NULL, bytes));
    cr_assert_eq(truncate("a.gz", status.st_size - 9), 0);
    expect_error(holds("a.gz", NULL, bytes), "a.gz: this gzip file is cut short");
    buffer_free(&text);
}

static void append(const char *path, Slice bytes)
{
    FILE *file = fopen(path, "ab");
    cr_assert(file && fwrite(bytes.chars, bytes.length, 1, file) == 1 && fclose(file) == 0);
}

Test(files, gzip_members_are_joined_and_what_follows_them_is_not_dropped)
{
    /* RFC 1952's header, one stored block of "a", its CRC-32 and its length. */
    Slice member =
        BYTES("\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x01\0\xfe\xff\x61\x43\xbe\xb7\xe8\x01\0\0\0");
    append("a.gz", member);
    append("a.gz", member);
    append("a.gz", BYTES("\0\0\0"));
    cr_expect(holds("a.gz", NULL, BYTES("aa")), "%s", cx.fault.message);
    append("a.gz", BYTES("1,2\n"));
    expect_error(holds("a.gz", NULL, BYTES("aa")), "a.gz: this gzip file is damaged");
    append("a", member);
    append("a", (Slice){member.chars, 1});
    expect_error(holds("a", NULL, BYTES("a")), "a: this gzip file is cut short");
}

Test(files, an_encoding_is_converted)
{
    cr_assert(save("a", BYTES("K\xf6ln \x80")));
    cr_expect(holds("a", "windows-1252", BYTES("Köln €")));
    expect_error(holds("a", "utf-8", BYTES("")), "a is not text in the encoding \"utf-8\"");
    expect_error(holds("a", "runes", BYTES("")), "there is no encoding \"runes\"");
}

Test(files, a_last_letter_that_waits_for_an_accent_is_kept)
{
    cr_assert(save("a", BYTES("ca")));
    cr_expect(holds("a", "windows-1258", BYTES("ca")));
}

Test(files, a_character_may_span_two_steps_of_conversion)
{
    Buffer text = {.cx = &cx};
    for (int i = 0; i < 50000; i++)
        buffer_puts(&text, "€");
    Slice bytes = {text.chars, text.length};
    cr_expect(save("a", bytes) && holds("a", "utf-8", bytes));
    buffer_free(&text);
}

Test(files, a_dash_is_standard_input)
{
    int ends[2];
    cr_assert(pipe(ends) == 0 && write(ends[1], "a,b\n", 4) == 4 && close(ends[1]) == 0);
    cr_assert_eq(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    cr_expect(holds("-", NULL, BYTES("a,b\n")));
}

Test(files, what_cannot_be_opened_is_named)
{
    expect_error(holds("absent", NULL, BYTES("")), "cannot open absent: No such file");
    expect_error(holds(".", NULL, BYTES("")), "cannot read .: Is a directory");
    expect_error(save("absent/a", BYTES("")), "cannot write absent/a: No such file");
    cr_assert(save("a", BYTES("old")));
    runtime.no_files = true;
    expect_error(holds("a", NULL, BYTES("old")), "no access to files");
    expect_error(holds("-", NULL, BYTES("")), "no access to files");
    expect_error(save("a", BYTES("new")), "no access to files");
}

Test(files, a_failed_write_leaves_the_old_file)
{
    static const char much[100000];
    struct rlimit before;
    cr_assert(save("a", BYTES("old")) && getrlimit(RLIMIT_FSIZE, &before) == 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, before.rlim_max});
    bool small = save("a", (Slice){much, 20}), large = save("a", (Slice){much, sizeof much});
    setrlimit(RLIMIT_FSIZE, &before);
    expect_error(small || large, "cannot write a: File too large");
    cr_expect(holds("a", NULL, BYTES("old")));
}

Test(files, replacing_keeps_links_and_permissions)
{
    struct stat status;
    cr_assert(save("a", BYTES("old")) && chmod("a", 0640) == 0 && symlink("a", "link") == 0);
    cr_assert(save("link", BYTES("new")) && stat("a", &status) == 0);
    cr_expect(holds("a", NULL, BYTES("new")));
    cr_expect_eq(status.st_mode & 0777, 0640);
}

static ArrayHeader header;
static double items[8];

static bool load(Slice bytes)
{
    DataFile file = file_in_memory("a.npy", bytes);
    return array_read_header(&cx, &file, &header) &&
           array_read_items(&cx, &file, &header, STORED_DOUBLE, items);
}

static bool load_npy(char version, const char *type, const char *order, const char *shape,
                     Slice data)
{
    char bytes[300] = "\x93NUMPY";
    size_t prefix = version == 1 ? 10 : 12;
    int length =
        snprintf(bytes + prefix, 200, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type,
                 order, shape);
    bytes[6] = version;
    bytes[8] = (char)length;
    memcpy(bytes + prefix + length, data.chars, data.length);
    return load((Slice){bytes, prefix + (size_t)length + data.length});
}

Test(files, npy_types_are_decoded)
{
    const struct {
        const char *type;
        Slice data;
        double value;
        Storage storage;
    } cases[] = {
        {"<f8", BYTES("\0\0\0\0\0\0\xf8\xbf"), -1.5, STORED_DOUBLE},
        {">f8", BYTES("\xbf\xf8\0\0\0\0\0\0"), -1.5, STORED_DOUBLE},
        {"<f4", BYTES("\0\0\xc0\x3f"), 1.5, STORED_SINGLE},
        {"<f2", BYTES("\0\xbe"), -1.5, STORED_SINGLE},
        {"<f2", BYTES("\1\0"), 0x1p-24, STORED_SINGLE},
        {"|i1", BYTES("\xfe"), -2, STORED_DOUBLE},
        {"|u1", BYTES("\xfe"), 254, STORED_BYTE},
        {">i2", BYTES("\xff\0"), -256, STORED_DOUBLE},
        {"<u4", BYTES("\xff\xff\xff\xff"), 4294967295, STORED_DOUBLE},
        {"<i8", BYTES("\0\0\0\0\xff\xff\xff\xff"), -4294967296, STORED_DOUBLE},
        {"|b1", BYTES("\1"), 1, STORED_BYTE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert(load_npy((char)(1 + i % 3), cases[i].type, "False", i % 2 ? "(1,)" : "()",
                           cases[i].data));
        cr_expect(items[0] == cases[i].value && header.storage == cases[i].storage, "case %zu", i);
    }
}

Test(files, column_major_arrays_and_idx_come_row_by_row)
{
    const double wanted[] = {1, 2, 3, 4, 5, 6};
    cr_assert(load_npy(1, "|u1", "True", "(2, 3)", BYTES("\1\4\2\5\3\6")));
    cr_expect_arr_eq(items, wanted, sizeof wanted);
    items[0] = 0;
    cr_assert(load(BYTES("\0\0\x08\2\0\0\0\2\0\0\0\3\1\2\3\4\5\6")));
    cr_expect(header.storage == STORED_BYTE && shape_equal(&header.shape, &MATRIX_OF(2, 3)));
    cr_expect_arr_eq(items, wanted, sizeof wanted);
}

Test(files, bad_arrays_are_refused_before_any_allocation)
{
    expect_error(load_npy(1, "<f8", "False", "(1000000000,)", BYTES("")), "is cut short");
    expect_error(load_npy(1, "<f8", "False", "(4294967296, 4294967296)", BYTES("")), "damaged");
    expect_error(load_npy(1, "<f8", "False", "(-1,)", BYTES("")), "damaged");
    expect_error(load_npy(1, "|u1", "False", "(1,)", BYTES("ab")), "goes on after its array");
    expect_error(load_npy(1, "<c8", "False", "(0,)", BYTES("")), "type is \"<c8\"");
    expect_error(load_npy(4, "<f8", "False", "(0,)", BYTES("")), "version 4");
    expect_error(load_npy(1, "|u1", "False", "(1, 1, 1, 1, 1, 1, 1)", BYTES("a")),
                 "more than 6 axes");
    expect_error(load(BYTES("\x93NUMPY\1")), "damaged");
    expect_error(load(BYTES("\0\0\x08\3\0\0")), "damaged");
    expect_error(load(BYTES("a,b\n")), "neither a .npy nor an IDX file");
}

Test(files, npy_is_written_as_the_format_lays_down)
{
    char wanted[200] = "\x93NUMPY\1\0\x76";
    snprintf(wanted + 10, 119, "%-117s\n",
             "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }");
    memcpy(wanted + 128, (char[]){0, 0, '\xc0', 0x3f, 0, 0, 0, '\xc0'}, 8);
    cr_assert(array_write(&cx, "a", &(Tensor){(float[]){1.5F, -2}, SINGLE, VECTOR_OF(2)}));
    cr_expect(holds("a", NULL, (Slice){wanted, 136}));
}
