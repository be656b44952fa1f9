/* Hypo in a host that uses the same libraries, and its files as other programs read them. */
#include <glpk.h>
#include <gsl/gsl_errno.h>
#include <jansson.h>
#include <stdint.h>
#include <sys/stat.h>

#include "interp/hypo.h"
#include "tests/unit/command.h"

static Hypo *hypo;

static void set_up(void)
{
    enter_scratch();
    hypo = hypo_open(&(HypoOptions){.threads = 1});
}

static void tear_down(void)
{
    hypo_close(hypo);
    leave_scratch();
}

TestSuite(libraries, .init = set_up, .fini = tear_down);

static void run(const char *source)
{
    cr_assert_eq(hypo_eval(hypo, "test", source, NULL), HYPO_OK, "%s", hypo_error(hypo));
}

/* Of three points in a row, no line gives the middle one a label of its own. GLPK shows that. */
static const char needs_glpk[] =
    "assert(growth(Linear(real^2, {0, 1}), [[0, 0], [1, 1], [2, 2]]) == 6)";

Test(libraries, a_problem_of_the_host_outlives_our_use_of_glpk)
{
    glp_prob *own = glp_create_prob();
    int blocks_before, blocks_after, most_blocks;
    glp_add_cols(own, 3);
    glp_mem_usage(&blocks_before, NULL, NULL, NULL);
    run(needs_glpk);
    glp_mem_usage(&blocks_after, &most_blocks, NULL, NULL);
    cr_assert(blocks_after == blocks_before && most_blocks > blocks_before);
    cr_assert_eq(glp_get_num_cols(own), 3);
    glp_free_env();
}

/* Its manual promises no safety with threads. That comes from an option of its build. */
Test(libraries, glpk_keeps_its_state_apart_for_each_thread)
{
    cr_assert_not_null(glp_config("TLS"));
}

Test(libraries, glpk_out_of_memory_is_an_error_and_no_abort)
{
    glp_mem_limit(1);
    glp_alloc(1, (1 << 20) - 256);
    cr_assert_eq(hypo_eval(hypo, "test", needs_glpk, NULL), HYPO_ERROR);
    cr_assert_not_null(strstr(hypo_error(hypo), "GLPK"), "%s", hypo_error(hypo));
    run(needs_glpk);
}

static void ignore_error(const char *reason, const char *file, int line, int number)
{
    (void)reason, (void)file, (void)line, (void)number;
}

Test(libraries, what_gsl_calls_an_error_is_no_abort_and_a_later_handler_stays)
{
    const char *upsets_gsl = "assert(not attempt(fn() = cholesky([[1, 2], [2, 1]])).ok)\n"
                             "assert(cdf(gamma(100), 1e-9) == 0)";
    run(upsets_gsl);
    gsl_set_error_handler(ignore_error);
    hypo_close(hypo);
    hypo = hypo_open(NULL);
    run(upsets_gsl);
    cr_assert(gsl_set_error_handler_off() == ignore_error);
}

/* The layout asks that the metadata be texts, and that the tensors fill the rest of the file with
 * no hole and no overlap. Ours are listed in their order. */
Test(libraries, a_saved_model_has_the_safetensors_layout)
{
    run("let table = vector(1..301) / 7\n"
        "network Net : real^3 -> real { dense(input * table[1..3], 3)[1] + table[1 + (input[1] > "
        "0)] }\n"
        "save(adam(Net, squared, examples(eye(3), [1, 2, 3]), epochs = 1), \"model\")");
    struct stat status;
    uint64_t length;
    const char *bytes = read_file("model"), *name, *key;
    memcpy(&length, bytes, sizeof length);
    cr_assert(stat("model", &status) == 0 && bytes[sizeof length] == '{');
    json_t *header = json_loadb(bytes + sizeof length, length, JSON_REJECT_DUPLICATES, NULL);
    json_t *entry, *value;
    json_object_foreach(json_object_get(header, "__metadata__"), key, value)
        cr_assert(json_is_string(value), "%s", key);
    cr_assert(json_object_del(header, "__metadata__") == 0 && json_object_size(header) >= 2);
    json_int_t filled = 0, start, end;
    json_object_foreach(header, name, entry)
    {
        const char *type;
        json_t *shape;
        cr_assert_eq(json_unpack(entry, "{ss so s[II!]!}", "dtype", &type, "shape", &shape,
                                 "data_offsets", &start, &end),
                     0);
        json_int_t size = strcmp(type, "F32") == 0 ? 4 : 8;
        for (size_t axis = 0; axis < json_array_size(shape); axis++)
            size *= json_integer_value(json_array_get(shape, axis));
        cr_assert(start == filled && end == start + size, "%s", name);
        filled = end;
    }
    cr_assert_eq(sizeof length + length + (size_t)filled, (size_t)status.st_size);
    json_decref(header);
}
