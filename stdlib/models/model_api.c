/* stdlib/models/model_api.c: the functions of hypo.h for models and their files. A HypoModel is a
 * Predictor under its public name. */
#include "interp/api.h"
#include "stdlib/models/saved.h"

static const Hypothesis *hypothesis_in(Vm *vm, Value v)
{
    if (!as_hypothesis(v) && !failed(v))
        vm_error(vm, "the value is %s, not a hypothesis", value_kind(v).chars);
    return as_hypothesis(v);
}

static bool make_model(Vm *vm, Value v, HypoModel **handle)
{
    const Hypothesis *h = hypothesis_in(vm, v);
    Model *model = h ? freeze_hypothesis(vm, h) : NULL;
    *handle = model ? (HypoModel *)predictor_new(model) : NULL;
    if (model && !*handle)
        fail_no_memory(vm->cx, sizeof(Model));
    model_release(model);
    return *handle != NULL;
}

HypoStatus hypo_model(Hypo *hypo, const HypoValue *hypothesis, HypoModel **model)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts, make_model(hypo->serving, held(hypothesis), model));
}

HypoStatus hypo_model_load(Hypo *hypo, const char *path, HypoModel **model)
{
    locale_t hosts = api_enter(hypo);
    Value h = load_hypothesis(hypo->serving, path);
    bool ok = make_model(hypo->serving, h, model);
    release(h);
    return api_leave(hypo, hosts, ok);
}

static Model *model_of(const HypoModel *model)
{
    return predictor_model((const Predictor *)model);
}

HypoStatus hypo_model_clone(const HypoModel *model, HypoModel **clone)
{
    *clone = (HypoModel *)predictor_new(model_of(model));
    return *clone ? HYPO_OK : HYPO_NO_MEMORY;
}

void hypo_model_free(HypoModel *model)
{
    predictor_free((Predictor *)model);
}

HypoStatus hypo_predict(HypoModel *model, const double *xs, size_t count, double *out)
{
    Predictor *predictor = (Predictor *)model;
    if (predictor_run(predictor, xs, count, out))
        return HYPO_OK;
    return predictor_fault(predictor)->status == STATUS_NO_MEMORY ? HYPO_NO_MEMORY : HYPO_ERROR;
}

const char *hypo_model_error(const HypoModel *model)
{
    return predictor_fault((const Predictor *)model)->message;
}

static const ModelRow *row_of(const HypoModel *model, HypoSide side)
{
    return side == HYPO_INPUT ? &model_of(model)->input : &model_of(model)->output;
}

size_t hypo_model_width(const HypoModel *model, HypoSide side)
{
    return row_of(model, side)->width;
}

const char *hypo_model_name(const HypoModel *model, HypoSide side, size_t column)
{
    const ModelRow *row = row_of(model, side);
    return column < row->width ? row->columns[column].name : NULL;
}

const char *const *hypo_model_texts(const HypoModel *model, HypoSide side, size_t column)
{
    const ModelRow *row = row_of(model, side);
    return column < row->width ? row->columns[column].texts : NULL;
}

HypoStatus hypo_load(Hypo *hypo, const char *path, HypoValue **hypothesis)
{
    locale_t hosts = api_enter(hypo);
    return api_leave(hypo, hosts,
                     hand_over(hypo, load_hypothesis(hypo->serving, path), hypothesis));
}

HypoStatus hypo_save(Hypo *hypo, const HypoValue *hypothesis, const char *path)
{
    locale_t hosts = api_enter(hypo);
    const Hypothesis *h = hypothesis_in(hypo->serving, held(hypothesis));
    return api_leave(hypo, hosts, h && save_hypothesis(hypo->serving, h, path));
}

HypoStatus hypo_export(Hypo *hypo, const HypoValue *hypothesis, const char *path)
{
    locale_t hosts = api_enter(hypo);
    const Hypothesis *h = hypothesis_in(hypo->serving, held(hypothesis));
    return api_leave(hypo, hosts, h && export_hypothesis(hypo->serving, h, path));
}

HypoStatus hypo_predict_table(Hypo *hypo, const HypoValue *hypothesis, const HypoTable *table)
{
    locale_t hosts = api_enter(hypo);
    const Hypothesis *h = hypothesis_in(hypo->serving, held(hypothesis));
    return api_leave(hypo, hosts, h && score_table(hypo->serving, h, table));
}
