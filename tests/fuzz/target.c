/* tests/fuzz/target.c: hands libFuzzer's bytes to the parser that FUZZ_PARSER names. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "interp/hypo.h"

enum { MEMORY_LIMIT = 64 << 20, CHECKSUM_DIGITS = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What was read is also used, since a reader may accept what later code cannot bear. */
static const char use_sample[] = "let S = read(args[1]); print(S, S.domain, S[1], S[len(S)])";
static const char use_array[] = "let a = read_array(args[1]); print(a, sum(a))";
static const char use_model[] = "let h = load(args[1]); print(h, params(h))";

/* Without this, hardly any changed model would get past its checksum. */
static void mend_checksum(char *bytes, size_t size)
{
    static const char key[] = "\"checksum\":\"";
    char *found = memmem(bytes, size, key, strlen(key)), text[CHECKSUM_DIGITS + 1];
    if (!found || found + strlen(key) + CHECKSUM_DIGITS > bytes + size)
        return;
    char *digits = found + strlen(key);
    memset(digits, '0', CHECKSUM_DIGITS);
    snprintf(text, sizeof text, "%08lx", crc32_z(0, (const Bytef *)bytes, size));
    memcpy(digits, text, CHECKSUM_DIGITS);
}

static void predict_once(Hypo *hypo, const char *path)
{
    HypoModel *model;
    if (hypo_model_load(hypo, path, &model) != HYPO_OK)
        return;
    size_t inputs = hypo_model_width(model, HYPO_INPUT);
    double *row = calloc(inputs + hypo_model_width(model, HYPO_OUTPUT) + 1, sizeof *row);
    if (!row)
        abort();
    for (size_t i = 0; i < inputs; i++)
        row[i] = 1;
    hypo_predict(model, row, 1, row + inputs);
    free(row);
    hypo_model_free(model);
}

static void use_as_file(Hypo *hypo, const char *bytes, size_t size, const char *use)
{
    char path[32];
    int file = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, bytes, size) != (ssize_t)size ||
        hypo_set_args(hypo, 1, &(const char *){path}) != HYPO_OK)
        abort();
    if (hypo_eval(hypo, "use", use, NULL) == HYPO_OK && use == use_model)
        predict_once(hypo, path);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *parser = getenv("FUZZ_PARSER");
    char *bytes = calloc(size + 1, 1);
    if (!parser || !bytes)
        abort();
    memcpy(bytes, data, size);
    int is_script = strcmp(parser, "script") == 0;
    Hypo *hypo = hypo_open(&(HypoOptions){.threads = 1,
                                          .memory_limit = MEMORY_LIMIT,
                                          .time_limit = is_script ? 0.02 : 1,
                                          .no_files = is_script});
    if (is_script) {
        hypo_eval(hypo, "input", bytes, NULL);
    } else if (strcmp(parser, "model") == 0) {
        mend_checksum(bytes, size);
        use_as_file(hypo, bytes, size, use_model);
    } else {
        int is_array = strcmp(parser, "npy") == 0 || strcmp(parser, "idx") == 0;
        use_as_file(hypo, bytes, size, is_array ? use_array : use_sample);
    }
    hypo_close(hypo);
    free(bytes);
    return 0;
}
