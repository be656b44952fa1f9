/* stdlib/unlabelled/gibbs.c: the sampler's binding. gibbs.ml has checked the model. */
#include "runtime/probability/gibbs.h"
#include "interp/native.h"

static const double *doubles_of(Value vector)
{
    return as_array(vector)->tensor.data;
}

static size_t length_of(Value vector)
{
    return as_array(vector)->tensor.shape.dims[0];
}

static Value native_gibbs_chain(Vm *vm, const Value *args)
{
    const List *factors = as_list(args[1]);
    GibbsModel model = {length_of(args[0]), factors ? factors->values.count : 0,
                        doubles_of(args[0]), NULL};
    GibbsSchedule schedule = {.sweeps = length_of(args[2]), .coldness = doubles_of(args[2])};
    if (!arg_count(vm, args, 3, &schedule.kept) || !arg_count(vm, args, 4, &schedule.apart))
        return FAILED;
    EnergyTable *tables = NEW(vm->cx, EnergyTable, model.table_count);
    for (size_t i = 0; tables && i < model.table_count; i++) {
        const Value *parts = ((Tuple *)as_object(factors->values.items[i]))->items;
        tables[i] = (EnergyTable){length_of(parts[0]), doubles_of(parts[0]), doubles_of(parts[1])};
    }
    model.tables = tables;
    Array *states =
        tables ? array_new(vm, MATRIX_OF(schedule.kept, model.variable_count), DOUBLE) : NULL;
    bool ok = states && gibbs_chain(vm->cx, &model, &schedule, states->tensor.data);
    mem_free(tables);
    if (!ok)
        drop(states);
    return ok ? boxed(states) : FAILED;
}

const Native gibbs_natives[] = {
    {"_gibbs_chain(sizes, tables, coldness, kept, apart)", native_gibbs_chain,
     .kind = NATIVE_EFFECT},
    {0},
};
