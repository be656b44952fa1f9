/* Saved and exported models, and HypoModel, as a host sees them: agreement, damage and limits. */
#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "interp/api.h"
#include "interp/evaluation.h"
#include "tests/unit/exported.h"

static Hypo *hypo;
static char printed[4096];
static size_t printed_length, printed_lines;

static int keep_printed(void *host, const char *text, size_t length)
{
    (void)host;
    for (size_t i = 0; i < length; i++) {
        printed_lines += text[i] == '\n';
        if (printed_length + 1 < sizeof printed)
            printed[printed_length++] = text[i];
    }
    printed[printed_length] = '\0';
    return 0;
}

static void start(void)
{
    make_folder();
    hypo =
        hypo_open(&(HypoOptions){.write = keep_printed, .memory_limit = 400 << 20, .threads = 2});
}

static void stop(void)
{
    hypo_close(hypo);
    remove_folder();
}

TestSuite(models, .init = start, .fini = stop);

#define OK(call) cr_assert_eq(call, HYPO_OK, "%s", hypo_error(hypo))
#define REFUSED(call, words)                                                                       \
    cr_assert((call) == HYPO_ERROR && strstr(hypo_error(hypo), words), "%s", hypo_error(hypo))

static HypoValue *value_of(const char *source)
{
    HypoValue *value;
    OK(hypo_eval(hypo, "test", source, &value));
    return value;
}

static HypoModel *model_of(const char *source)
{
    HypoValue *h = value_of(source);
    HypoModel *model;
    OK(hypo_model(hypo, h, &model));
    hypo_release(hypo, h);
    return model;
}

/* Counts the calls of the C allocator, beneath Hypo's own. */
static size_t allocations;
#if defined(__SANITIZE_ADDRESS__) || defined(__clang__)
static const bool counts_allocations = false;
#else
static const bool counts_allocations = true;
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}
#endif

static void expect_close(const char *name, const double *got, const Tensor *wanted, size_t first,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double x = tensor_get(wanted, first + i);
        if (!(fabs(got[i] - x) <= (wanted->precision == SINGLE ? 1e-5 : 1e-10) * fmax(1, fabs(x))))
            cr_assert_fail("%s gives %.17g, not %.17g", name, got[i], x);
    }
}

static void compare_kind(size_t number, const Tuple *kind, Exported *predict)
{
    const char *name = as_text(kind->items[0])->chars;
    Evaluation evaluation;
    cr_assert(
        evaluation_open(&hypo->vm, &evaluation, kind->items[1], NULL, as_sample(kind->items[2])));
    Array *wanted = as_array(evaluation_cells(&hypo->vm, &evaluation));
    HypoModel *model;
    OK(hypo_model_load(hypo, scratch_file(number, "model").chars, &model));
    const Batch *batch = &evaluation.fitted.batch;
    size_t in = hypo_model_width(model, HYPO_INPUT), out = hypo_model_width(model, HYPO_OUTPUT);
    static double xs[8192], ys[8192];
    cr_assert(wanted && out == wanted->tensor.shape.dims[1] && batch->count * (in + out) <= 8192);
    for (size_t i = 0; i < batch->count; i++) {
        rows_read(&batch->inputs[INPUT_X], batch_row(batch, i), xs + i * in);
        cr_assert_eq(predict(xs + i * in, ys), 0, "%s", name);
        expect_close(name, ys, &wanted->tensor, i * out, out);
        cr_assert_eq(hypo_predict(model, xs + i * in, 1, ys), HYPO_OK, "%s", name);
        expect_close(name, ys, &wanted->tensor, i * out, out);
    }
    size_t before = allocations;
    bool ok = hypo_predict(model, xs, 1, ys) == HYPO_OK &&
              hypo_predict(model, xs, batch->count, ys) == HYPO_OK;
    ok = ok && allocations == before;
    cr_assert(ok, "%s", name);
    expect_close(name, ys, &wanted->tensor, 0, batch->count * out);
    hypo_model_free(model);
    drop(wanted);
    evaluation_close(&evaluation);
}

Test(models, every_kind_of_class_predicts_as_the_original)
{
    OK(hypo_eval_file(hypo, "tests/scripts/models/classes.ml", NULL));
    cr_assert(allocations > 0 || !counts_allocations);
    HypoValue *list = value_of("kinds");
    const List *kinds = as_list(list->value);
    for (size_t i = 0; i < kinds->values.count; i++) {
        HypoValue h = {as_tuple(kinds->values.items[i])->items[1]};
        OK(hypo_save(hypo, &h, scratch_file(i, "model").chars));
        OK(hypo_export(hypo, &h, scratch_file(i, "c").chars));
    }
    void *library = compile_exports();
    for (size_t i = 0; i < kinds->values.count; i++)
        compare_kind(i, as_tuple(kinds->values.items[i]), exported(library, i, "predict"));
    hypo_release(hypo, list);
}

static const char verdict[] =
    "member(Linear({maths: 1..20, city: {\"Kiel\", \"Hanoi\"}}, {\"no\", \"yes, sir\"}),"
    "w = [0.5, 1, -1], b = -4)";

Test(models, a_clone_outlives_its_model_and_interpreter)
{
    HypoModel *first = model_of(verdict), *model;
    OK(hypo_model_clone(first, &model));
    hypo_model_free(first);
    hypo_close(hypo);
    hypo = NULL;
    cr_assert(hypo_model_width(model, HYPO_INPUT) == 2 &&
              hypo_model_width(model, HYPO_OUTPUT) == 1);
    cr_assert_str_eq(hypo_model_name(model, HYPO_INPUT, 1), "city");
    cr_assert(!hypo_model_texts(model, HYPO_INPUT, 0) && !hypo_model_name(model, HYPO_INPUT, 2));
    const char *const *labels = hypo_model_texts(model, HYPO_OUTPUT, 0);
    cr_assert(strcmp(labels[1], "yes, sir") == 0 && !labels[2]);
    double xs[] = {7, 1, 7, 2, 11, 2, 5, 1, 20, 2}, ys[5];
    cr_assert_eq(hypo_predict(model, xs, 5, ys), HYPO_OK);
    cr_assert_arr_eq(ys, ((double[]){2, 1, 2, 1, 2}), sizeof ys);
    const double bad[] = {NAN, 0, 3, 1.5};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        xs[7] = bad[i];
        cr_assert_eq(hypo_predict(model, xs + 6, 1, ys), HYPO_ERROR);
        cr_assert_eq(hypo_predict(model, xs, 5, ys), HYPO_ERROR);
        cr_assert_not_null(strstr(hypo_model_error(model), "example 4: city is"));
    }
    hypo_model_free(model);
}

Test(models, a_rejected_example_is_an_error)
{
    HypoValue *h = value_of("predictor(real, real, fn(i) = [10, 20][i])");
    OK(hypo_export(hypo, h, scratch_file(0, "c").chars));
    hypo_release(hypo, h);
    Exported *predict = exported(compile_exports(), 0, "predict");
    HypoModel *model = model_of("predictor(real, real, fn(i) = [10, 20][i])");
    double xs[] = {1, 2, 2, 1, 3, NAN}, ys[5];
    cr_assert(predict(xs + 1, ys) == 0 && *ys == 20 && predict(xs + 4, ys) && predict(xs + 5, ys));
    cr_assert_eq(hypo_predict(model, xs + 4, 1, ys), HYPO_ERROR);
    cr_assert_eq(hypo_predict(model, xs, 5, ys), HYPO_ERROR);
    cr_assert_str_eq(hypo_model_error(model), "the formula rejects example 5");
    hypo_model_free(model);
}

Test(models, exported_text_stays_text)
{
    static char long_text[5000];
    memset(long_text, '\'', sizeof long_text - 1);
    const char *texts[] = {"*/ #error \"\\\n?\?/", "%s\u202e\t1 Hà Nội", long_text};
    OK(hypo_set_args(hypo, COUNT_OF(texts), texts));
    HypoValue *h = value_of("predictor(real, set(args), fn(x) = args[1])");
    OK(hypo_export(hypo, h, scratch_file(0, "c").chars));
    char odd_name[256];
    snprintf(odd_name, sizeof odd_name, "%s/1 *é-.c", folder);
    OK(hypo_export(hypo, h, odd_name));
    const char *const *labels = exported(compile_exports(), 0, "output_0_texts");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_assert_str_eq(labels[i], texts[i]);
    hypo_release(hypo, h);
}

typedef struct {
    char bytes[1 << 14];
    size_t size;
} Contents;

static Contents contents_of(const char *path)
{
    Contents contents = {.size = 0};
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "%s", path);
    contents.size = fread(contents.bytes, 1, sizeof contents.bytes - 1, file);
    cr_assert(feof(file));
    fclose(file);
    return contents;
}

static Path write_file(const char *suffix, const char *bytes, size_t size)
{
    Path path = scratch_file(0, suffix);
    unlink(path.chars); /* truncating would wait for the disk */
    FILE *file = fopen(path.chars, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        cr_assert_fail("cannot write %s", path.chars);
    return path;
}

static HypoStatus load(const Contents *contents, size_t size, HypoValue **h)
{
    return hypo_load(hypo, write_file("model", contents->bytes, size).chars, h);
}

static void expect_refusal(const Contents *contents, size_t size, size_t place)
{
    HypoValue *h;
    if (load(contents, size, &h) != HYPO_ERROR || h || !strstr(hypo_error(hypo), "m0.model is "))
        cr_assert_fail("at byte %zu: %s", place, hypo_error(hypo));
}

#define FIXTURE(name) "tests/scripts/models/version_1/" name ".model"

Test(models, every_truncation_and_flipped_byte_is_refused)
{
    Contents contents = contents_of(FIXTURE("records"));
    expect_refusal(&contents, contents.size + 1, contents.size);
    for (size_t i = 0; i < contents.size; i++) {
        expect_refusal(&contents, i, i);
        for (int mask = 1; mask < 0x100; mask = mask == 1 ? 0x20 : mask == 0x20 ? 0xff : 0x100) {
            contents.bytes[i] = (char)(contents.bytes[i] ^ mask);
            expect_refusal(&contents, contents.size, i);
            contents.bytes[i] = (char)(contents.bytes[i] ^ mask);
        }
    }
}

/* Puts `text` in place of `length` bytes of the header, with the length and checksum made right. */
static Contents edited(Contents old, size_t at, size_t length, const char *text)
{
    Contents new = old;
    uint64_t header;
    memcpy(&header, old.bytes, 8);
    int head = snprintf(new.bytes + at, sizeof new.bytes - at, "%s%.*s", text,
                        (int)(8 + header - at - length), old.bytes + at + length);
    size_t end = at + (size_t)head;
    while (end % 8)
        new.bytes[end++] = ' ';
    memcpy(new.bytes + end, old.bytes + 8 + header, old.size - 8 - header);
    new.size = end + old.size - 8 - header;
    header = end - 8;
    memcpy(new.bytes, &header, 8);
    char *digits = strstr(new.bytes + 8, "checksum") + strlen("checksum\":\""), sum[9];
    memset(digits, '0', 8);
    snprintf(sum, sizeof sum, "%08x", (unsigned)crc32(0, (Bytef *)new.bytes, (uInt) new.size));
    memcpy(digits, sum, 8);
    return new;
}

static HypoStatus load_with(const char *path, const char *old, const char *new)
{
    Contents contents = contents_of(path);
    char *at = strstr(contents.bytes + 8, old);
    cr_assert_not_null(at, "%s", old);
    contents = edited(contents, (size_t)(at - contents.bytes), strlen(old), new);
    HypoValue *h;
    HypoStatus status = load(&contents, contents.size, &h);
    hypo_release(hypo, h);
    return status;
}

Test(models, what_a_later_version_adds_is_skipped_or_named)
{
    const char *path = FIXTURE("records");
    OK(load_with(path, "\\\"bits", "\\\"author\\\":[1],\\\"bits"));
    REFUSED(load_with(path, "\"version\":\"1", "\"version\":\"2"), "m0.model is in format 2");
    REFUSED(load_with(path, "matmul", "attend"), "m0.model uses the primitive \"attend\"");
    REFUSED(load_with(path, "\\\"of", "\\\"stride\\\":2,\\\"of"), "the setting \"stride\"");
    REFUSED(load_with(path, "range", "torus"), "the set \"torus\"");
}

/* Each number in a header becomes others in turn, and each name of an operation likewise. Whatever
 * still loads must also run. */
static void try_edit(const Contents *contents, size_t at, size_t length, const char *text)
{
    Contents changed = edited(*contents, at, length, text);
    HypoValue *h;
    HypoModel *model;
    HypoStatus status = load(&changed, changed.size, &h);
    if (status != HYPO_OK && (status != HYPO_ERROR || !strstr(hypo_error(hypo), "m0.model ")))
        cr_assert_fail("%s at byte %zu: %s", text, at, hypo_error(hypo));
    if (status != HYPO_OK)
        return;
    OK(hypo_set(hypo, "h", h));
    hypo_eval(hypo, "use", "text(h.class); text(h); h.layers", NULL);
    if (hypo_model(hypo, h, &model) == HYPO_OK && hypo_model_width(model, HYPO_INPUT) <= 2 &&
        hypo_model_width(model, HYPO_OUTPUT) <= 8)
        hypo_predict(model, (double[]){1, 1, 1, 1, 1, 1, 1, 1}, 1 + at % 4, (double[32]){0});
    hypo_model_free(model);
    hypo_release(hypo, h);
}

Test(models, a_wrong_description_with_a_right_checksum_does_no_harm)
{
    static const char *const paths[] = {FIXTURE("records"), FIXTURE("network"), FIXTURE("sets")};
    static const char *const numbers[] = {"0", "1", "3", "-1", "4000000000", "null"};
    static const char *const ops[] = {"scatter", "take",    "broadcast", "concat",    "solve",
                                      "special", "total",   "example",   "parameter", "uniform",
                                      "sum",     "nearest", "descend"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Contents contents = contents_of(paths[i]);
        uint64_t header;
        memcpy(&header, contents.bytes, 8);
        const char *bytes = contents.bytes;
        for (size_t at = (size_t)(strstr(bytes + 8, "hypothesis") - bytes); at < 8 + header; at++) {
            bool number = isdigit(bytes[at]) && strchr(":[,", bytes[at - 1]);
            for (size_t k = 0; number && k < COUNT_OF(numbers); k++)
                try_edit(&contents, at, strspn(bytes + at, "0123456789."), numbers[k]);
            for (size_t k = 0; strncmp(bytes + at - 7, "op\\\":\\\"", 7) == 0 && k < COUNT_OF(ops);
                 k++)
                try_edit(&contents, at, strcspn(bytes + at, "\\"), ops[k]);
        }
    }
}

Test(models, a_label_outside_its_set_is_caught)
{
    HypoValue *h =
        value_of("predictor(real, {\"a\", \"b\"}, fn(x) = if x > 0 { \"a\" } else { \"b\" })");
    Path path = scratch_file(1, "model");
    OK(hypo_save(hypo, h, path.chars));
    hypo_release(hypo, h);
    OK(load_with(path.chars, "output\\\":", "output\\\":0,\\\"was\\\":")); /* x itself */
    HypoModel *model;
    OK(hypo_model_load(hypo, scratch_file(0, "model").chars, &model));
    cr_assert_eq(hypo_predict(model, &(double){1}, 1, &(double){0}), HYPO_OK);
    cr_assert_eq(hypo_predict(model, &(double){9000}, 1, &(double){0}), HYPO_ERROR);
    hypo_model_free(model);
}

/* A limit on the size of files stands for a full disk, and its signal for a kill. */
Test(models, a_failed_save_leaves_the_old_file)
{
    Path path = write_file("model", "old", 3);
    HypoValue *h = value_of("member(Linear(real^1000))");
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, SIG_DFL);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){4000, 4000});
        _exit((int)hypo_save(hypo, h, path.chars));
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == HYPO_ERROR);
    cr_assert_str_eq(contents_of(path.chars).bytes, "old");
    hypo_release(hypo, h);
}

Test(models, no_files_means_no_files)
{
    hypo_close(hypo);
    hypo = hypo_open(&(HypoOptions){.no_files = 1});
    HypoValue *h = value_of(verdict);
    HypoModel *model;
    Path path = scratch_file(0, "model");
    cr_assert_eq(hypo_save(hypo, h, path.chars), HYPO_ERROR);
    cr_assert_eq(hypo_export(hypo, h, path.chars), HYPO_ERROR);
    cr_assert_neq(access(path.chars, F_OK), 0);
    cr_assert_eq(hypo_model_load(hypo, FIXTURE("records"), &model), HYPO_ERROR);
    cr_assert_eq(hypo_predict_table(hypo, h, &(HypoTable){.path = "stdlib/data/iris.csv"}),
                 HYPO_ERROR);
    hypo_release(hypo, h);
}

static HypoStatus score(const char *source, const char *csv, HypoTable table)
{
    HypoValue *h = value_of(source);
    Path path = write_file("csv", csv, strlen(csv));
    table.path = path.chars;
    printed_length = printed_lines = 0;
    HypoStatus status = hypo_predict_table(hypo, h, &table);
    hypo_release(hypo, h);
    return status;
}

Test(models, tables_are_scored_by_the_names_of_their_columns)
{
    HypoTable ids = {.keep = (const char *[]){"id"}, .keep_count = 1};
    OK(score(verdict, "City;ID;note;maths\nkiel;007;a;7\nHanoi;\"a,b\";b;7\n", ids));
    cr_assert_str_eq(printed, "ID,prediction\n\"007\",\"yes, sir\"\n\"a,b\",no\n");
    REFUSED(score(verdict, "id,city,maths\n1,Kiel,7\n\n2,Kiel,\n", ids),
            "m0.csv:4: maths is missing");
    REFUSED(score(verdict, "id,city,maths\n1,Kiel,7\n2,Oslo,3\n", ids), "m0.csv:3:");
    REFUSED(score(verdict, "id,city,maths\n1,Kiel,7\n2,Kiel,3\nTotal,Kiel,10\n", ids),
            "m0.csv:4:1: the last row holds totals");
    OK(score(verdict,
             "id,city,maths,code\n1,Kiel,7,A5\n\n2,Kiel,3,B\n3,Kiel,3,1\n4,Kiel,3,2\n5,Kiel,3,3\n",
             ids));
    cr_assert_eq(printed_lines, 6);
    REFUSED(score(verdict, "id,city\n1,Kiel\n", ids), "maths");
    OK(score("load(\"" FIXTURE("pipeline") "\")", "a,b\n,6\n1,NA\n", (HypoTable){0}));
    cr_assert_str_eq(printed, "prediction\n8\n1.5\n");
    OK(score("predictor(real, real^2, fn(x) = [x, -x])", "x\n0.5\n", (HypoTable){0}));
    cr_assert_str_eq(printed, "prediction[1],prediction[2]\n0.5,-0.5\n");
    REFUSED(score("predictor(real, real, fn(i) = [10, 20][i])", "i\n1\n3\n", (HypoTable){0}),
            "m0.csv:3: the formula rejects");
}

Test(models, a_libsvm_file_is_scored)
{
    const char *sum = "member(Linear(real^40), w = ones(40), b = 1)";
    OK(score(sum, "1 2:3 40:4\n0\n", (HypoTable){0}));
    cr_assert_str_eq(printed, "prediction\n8\n1\n");
    REFUSED(score(sum, "1 2:3\n0 41:1\n", (HypoTable){0}), "m0.csv:2: there is an index 41");
}

Test(models, a_long_table_needs_less_memory_than_its_numbers)
{
    enum { ROWS = 2000000, LINE = 20 };
    char *csv = malloc((size_t)ROWS * LINE + 1);
    for (size_t i = 0; i < ROWS; i++)
        memcpy(csv + i * LINE, "1.0000000,2.0000000\n", LINE + 1);
    hypo->runtime.memory_limit = (size_t)ROWS * 2 * sizeof(double) - 1;
    OK(score("member(Linear(real^2), w = [1, 1], b = 0)", csv, (HypoTable){0}));
    cr_assert_eq(printed_lines, ROWS + 1);
    free(csv);
}

Test(models, each_allocation_may_fail)
{
    HypoValue *h = value_of("load(\"" FIXTURE("network") "\")");
    Path data = write_file("csv", "a,b\n1,2\n", 8);
    for (long n = 1; hypo->runtime.doomed_in <= 0; n++) {
        HypoModel *model = NULL;
        hypo->runtime.doomed_in = n;
        HypoStatus status = hypo_save(hypo, h, "/dev/null");
        status = status ? status : hypo_model_load(hypo, FIXTURE("records"), &model);
        status = status ? status : hypo_export(hypo, h, "/dev/null");
        bool overlooked = status == HYPO_OK && hypo->runtime.doomed_in <= 0;
        status = status ? status : hypo_predict_table(hypo, h, &(HypoTable){.path = data.chars});
        hypo_model_free(model);
        if (overlooked || (status != HYPO_OK && status != HYPO_NO_MEMORY))
            cr_assert_fail("allocation %ld: status %d: %s", n, status, hypo_error(hypo));
    }
    hypo_release(hypo, h);
}
