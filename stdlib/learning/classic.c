/* stdlib/learning/classic.c: hands a sample, as a class sees it, to the searches of
 * runtime/classic. */
#include "runtime/classic/classic.h"
#include "interp/native.h"
#include "interp/sample.h"

enum { SAMPLE, DOMAIN, LABELS, SETTING };

typedef struct {
    Points points;
    const Set *label_set;
    uint32_t *labels; /* positions from 0 */
    double *weights, *gains;
} Examples;

typedef Value Search(Vm *vm, const Examples *examples, Value setting);

static void read_labels(const Fitted *fitted, Examples *examples, double *cells)
{
    const Batch *batch = &fitted->batch;
    const Rows *rows = &fitted->y->rows;
    const Set *set = examples->label_set;
    bool is_pair = set->size == 2 && set->cells == 1 && rows->storage == STORED_DOUBLE;
    if (is_pair)
        set_cells_at(set, 1, cells);
    for (size_t i = 0; i < batch->count; i++) {
        size_t row = batch_row(batch, i);
        if (!is_pair)
            rows_read(rows, row, cells);
        uint32_t label = is_pair ? ((const double *)rows->data)[row] == cells[0]
                                 : (uint32_t)set_position_of_cells(set, cells);
        examples->labels[i] = label;
        examples->weights[i] = batch->weights ? batch->weights[row] : 1;
        examples->gains[i] = examples->weights[i] * (2 * (double)label - 1);
    }
}

static Array *features_as_doubles(Vm *vm, const Sample *sample, const Cells *cells)
{
    Array *stored = as_array(sample_features(vm, sample, cells));
    if (!stored || stored->tensor.precision == DOUBLE)
        return stored;
    Array *wide = array_new(vm, stored->tensor.shape, DOUBLE);
    if (wide)
        tensor_copy(&wide->tensor, &stored->tensor);
    drop(stored);
    return wide;
}

static Value search_fitted(Vm *vm, const Value *args, const Fitted *fitted, Search *search)
{
    size_t count = fitted->batch.count;
    Examples examples = {.label_set = fitted->y->set};
    Array *features = features_as_doubles(vm, as_sample(args[SAMPLE]), fitted->x);
    double *room =
        features ? mem_alloc(vm->cx, 2 * count + examples.label_set->cells, sizeof *room) : NULL;
    examples.labels = room ? mem_alloc(vm->cx, count, sizeof *examples.labels) : NULL;
    Value found = FAILED;
    if (examples.labels) {
        examples.points = (Points){features->tensor.data, count, fitted->x->set->dim};
        examples.weights = room;
        examples.gains = room + count;
        read_labels(fitted, &examples, room + 2 * count);
        found = search(vm, &examples, args[SETTING]);
    }
    mem_free(examples.labels);
    mem_free(room);
    drop(features);
    return found;
}

static Value search_sample(Vm *vm, const Value *args, Search *search)
{
    const Sample *sample = arg_object(vm, args, SAMPLE, &sample_type);
    if (sample && sample->count == 0)
        return vm_error(vm, "the sample is empty");
    Set *domain = sample ? arg_set(vm, args, DOMAIN) : NULL;
    Set *labels = domain ? arg_set(vm, args, LABELS) : NULL;
    Fitted fitted = {0};
    Value found = labels && sample_fit(vm, sample, domain, labels, &fitted)
                      ? search_fitted(vm, args, &fitted, search)
                      : FAILED;
    fitted_release(&fitted);
    drop(labels);
    drop(domain);
    return found;
}

static Value search_threshold(Vm *vm, const Examples *examples, Value setting)
{
    (void)setting;
    double cut;
    return best_threshold(vm->cx, examples->points.features, examples->gains,
                          examples->points.count, &cut)
               ? vector_of(vm, &cut, 1)
               : FAILED;
}

static Value search_intervals(Vm *vm, const Examples *examples, Value setting)
{
    size_t most = (size_t)as_scalar(setting);
    Array *ends = array_new(vm, VECTOR_OF(2 * most), DOUBLE);
    if (ends && best_intervals(vm->cx, examples->points.features, examples->gains,
                               examples->points.count, most, ends->tensor.data))
        return boxed(ends);
    drop(ends);
    return FAILED;
}

static Value search_stump(Vm *vm, const Examples *examples, Value setting)
{
    (void)setting;
    Stump stump;
    Value labels = boxed(examples->label_set);
    if (!best_stump(vm->cx, examples->points, examples->labels, (size_t)examples->label_set->size,
                    examples->weights, &stump))
        return FAILED;
    Field fields[] = {{"feature", number((double)stump.feature + 1)},
                      {"t", number(stump.cut)},
                      {"below", value_item(vm, labels, stump.below)},
                      {"above", value_item(vm, labels, stump.above)}};
    return record_of(vm, fields, COUNT_OF(fields));
}

static Value search_box(Vm *vm, const Examples *examples, Value setting)
{
    (void)setting;
    size_t width = examples->points.width;
    Array *corners = array_new(vm, VECTOR_OF(2 * width), DOUBLE);
    double *low = corners ? corners->tensor.data : NULL;
    bool exact;
    if (low && best_box(vm->cx, examples->points, examples->gains, low, low + width, &exact))
        return pair_of(vm, boxed(corners), boolean(exact));
    drop(corners);
    return FAILED;
}

static Value native_least_mistakes(Vm *vm, const Value *args)
{
    const Text *shape = as_text(args[SETTING + 1]);
    return search_sample(vm, args,
                         text_is(shape, "intervals")   ? search_intervals
                         : text_is(shape, "threshold") ? search_threshold
                         : text_is(shape, "stump")     ? search_stump
                                                       : search_box);
}

const Native classic_natives[] = {
    {"_least_mistakes(S, X, Y, count, shape)", native_least_mistakes, NATIVE_EFFECT,
     .help = "What `minimize` gives for a \"threshold\", \"stump\" or \"box\", or for `count` "
             "\"intervals\"."},
    {0},
};
