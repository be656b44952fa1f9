/* stdlib/samples/columns.c: samples as matrices and points as cells, for work on whole columns. */
#include "interp/evaluation.h"
#include "interp/native.h"
#include "interp/point.h"

static Value native_field_names(Vm *vm, const Value *args)
{
    const Set *keys = as_set(args[0])->keys;
    return keys ? list_of(vm, keys->items, keys->count) : NIL;
}

static Value native_rows(Vm *vm, const Value *args)
{
    const Sample *sample = arg_object(vm, args, 0, &sample_type);
    if (!sample)
        return FAILED;
    if (sample->count == 0)
        return vm_error(vm, "the sample is empty");
    const Store *store = sample->store;
    Fitted fitted;
    Set *labels = identical(args[1], TRUE) ? (store->y ? store->y->set : store->x->set) : NULL;
    Value features = sample_fit(vm, sample, store->x->set, labels, &fitted)
                         ? sample_features(vm, sample, store->x)
                         : FAILED;
    fitted_release(&fitted);
    Value rows = value_reshape(vm, features, MATRIX_OF(sample->count, store->x->set->dim));
    release(features);
    return rows;
}

static Value native_cells(Vm *vm, const Value *args)
{
    return point_encode(vm, as_set(args[0]), args[1]);
}

static Value native_point(Vm *vm, const Value *args)
{
    Value point = point_for_formula(vm, as_set(args[0]), args[1]);
    if (!is_nil(args[2]) && (as_tuple(point) || as_record(point)))
        replace(&((Tuple *)as_object(point))->features, retain(args[2]));
    return point;
}

static Value native_cell_sets(Vm *vm, const Value *args)
{
    Set *set = arg_set(vm, args, 0);
    List *parts = set ? list_new(vm, set->cells) : NULL;
    bool ok = parts != NULL;
    for (size_t cell = 0; ok && cell < set->cells; cell++) {
        Buffer name = {.cx = vm->cx};
        const Set *leaf = set_leaf(set, cell, &name);
        if (leaf->cells > 1)
            buffer_printf(&name, "%s[%zu]", name.length ? "" : "x", cell % leaf->cells + 1);
        buffer_puts(&name, name.length ? "" : "x");
        Value parts_of_cell[] = {text_from_buffer(vm, &name), boxed(leaf), boolean(leaf->coded)};
        ok =
            !failed(parts_of_cell[0]) && list_add(vm, parts, tuple_new(vm, NULL, parts_of_cell, 3));
        release(parts_of_cell[0]);
    }
    drop(set);
    if (ok)
        return list_finish(vm, parts);
    drop(parts);
    return FAILED;
}

static Value native_add_up(Vm *vm, const Value *args)
{
    Operation scatter = {.prim = PRIM_SCATTER};
    return arg_count(vm, args, 2, &scatter.length) ? value_apply(vm, &scatter, args, 2) : FAILED;
}

const Native columns_natives[] = {
    /* The m x dim matrix of features of a sample that has rows, and no missing input or label. */
    {"_rows(S, labelled = false)", native_rows, .kind = NATIVE_PURE},
    /* Of a record set; nil for any other. */
    {"_field_names(X)", native_field_names, .kind = NATIVE_PURE},
    /* A point as a vector of its cells, and back. */
    {"_cells(X, x)", native_cells, .kind = NATIVE_TRACES},
    {"_point(X, cells, features = nil)", native_point, .kind = NATIVE_TRACES},
    /* For each cell: its name, its set, and whether it is coded. */
    {"_cell_sets(X)", native_cell_sets, .kind = NATIVE_PURE},
    /* For each of 1..n, the sum of the values whose position that is. */
    {"_add_up(values, positions, n)", native_add_up, .kind = NATIVE_TRACES},
    {0},
};
