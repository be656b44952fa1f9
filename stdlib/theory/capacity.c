/* stdlib/theory/capacity.c: hands a class to runtime/capacity, and keeps what was proved of it. */
#include <string.h>

#include "interp/evaluation.h"
#include "interp/native.h"
#include "interp/point.h"
#include "runtime/capacity/reach.h"
#include "runtime/capacity/search.h"

/* A class, as the runtime sees it. */
typedef struct {
    Vm *vm;
    Class *class;
    Compiled *compiled;
    Class *points; /* has the domain as its one parameter, for the sake of its blocks */
    Subject subject;
} Study;

static Class *class_of_members(Vm *vm, const Class *class, Set *set, Space *space)
{
    Class *members = as_class(class_begin(vm, class->name, NULL, boxed(set), NIL));
    if (members && class_add_parameter(vm, members, class->name, boxed(set), NIL, false)) {
        *space = class_space(members);
        return members;
    }
    drop(members);
    return NULL;
}

static Question question_of(Class *class, const Loss *loss)
{
    return (Question){.class = class,
                      .function = NIL,
                      .loss = loss,
                      .domain = class->domain,
                      .labels = loss && loss->labelled ? class->labels : NULL};
}

static bool predict_in_vm(void *caller, const double *w, const double *points, size_t count,
                          double *out)
{
    const Study *study = caller;
    Vm *vm = study->vm;
    Class *class = study->class;
    Question question = question_of(class, NULL);
    Value flat = vector_of(vm, w, class->space.count), h = hypothesis_new(vm, class, flat);
    bool ok = !failed(h);
    for (size_t i = 0; ok && i < count; i++) {
        Value x = vector_of(vm, points + i * class->domain->cells, class->domain->cells);
        Value y = failed(x) ? FAILED : answer(vm, &question, h, x, NIL);
        out[i] = is_scalar(y) ? as_scalar(y) : NAN;
        ok = !failed(y) && (!class->labels || point_to_cells(vm, class->labels, y, &out[i]));
        release(x);
        release(y);
    }
    release(flat);
    release(h);
    return ok;
}

static Reading reading_of(const Class *class, const Compiled *compiled)
{
    const Set *output = class->labels ? class->labels : compiled->output;
    if (output && output->cells != 1)
        return YES_IF_MISTAKE;
    return !output || !set_is_finite(output) ? YES_IF_POSITIVE
           : output->size <= 2               ? YES_IF_SECOND
                                             : YES_IF_MISTAKE;
}

static Class *expect_class(Vm *vm, Value v)
{
    if (!as_class(v))
        vm_error(vm, "expected a class, not %s", value_kind(v).chars);
    if (as_hypothesis(v))
        vm_note(vm, "h.class is the class of a hypothesis");
    else if (as_closure(v) && as_closure(v)->proto->role == ROLE_FAMILY)
        vm_note(vm, "a family gives a class when it is called, as in Boxes(2)");
    return as_class(v);
}

/* Close it after a failure too. */
static bool study_open(Vm *vm, Value class, Study *study)
{
    *study = (Study){vm, expect_class(vm, class),
                     .subject = {.predict = predict_in_vm, .caller = study}};
    Subject *subject = &study->subject;
    if (!study->class)
        return false;
    Question question = question_of(study->class, NULL);
    if (!(study->compiled = compile_question(vm, &question)) ||
        !(study->points = class_of_members(vm, study->class, question.domain, &subject->domain)))
        return false;
    const Set *output = study->class->labels ? study->class->labels : study->compiled->output;
    subject->formula = study->compiled->formula;
    subject->parameters = study->class->space;
    subject->reading = reading_of(study->class, study->compiled);
    if (subject->reading == YES_IF_SECOND)
        set_cells_at(output, output->size == 2, &subject->second);
    return true;
}

static void study_close(Study *study)
{
    drop(study->compiled);
    drop(study->points);
}

typedef struct {
    Object object;
    Ceiling ceiling;
    Reading reading;
} Proved;

static void proved_destroy(Object *object)
{
    ceiling_free(&((Proved *)object)->ceiling);
}

static const Type proved_type = {.name = "a proof", .destroy = proved_destroy};

/* Keeps `fresh`, which it takes, unless another thread was first. The class owns the result. */
static const Proved *cached(Vm *vm, Class *class, Proved *fresh)
{
    pthread_mutex_lock(&vm->hypo->lock);
    if (!class->capacity)
        class->capacity = hold(fresh);
    const Proved *kept = (const Proved *)class->capacity;
    pthread_mutex_unlock(&vm->hypo->lock);
    drop(fresh);
    return kept;
}

static const Proved *proved_of(Vm *vm, Value class)
{
    const Proved *kept = as_class(class) ? cached(vm, as_class(class), NULL) : NULL;
    if (kept)
        return kept;
    Study study;
    Proved *fresh =
        study_open(vm, class, &study) ? object_new(vm, &proved_type, sizeof *fresh) : NULL;
    if (fresh && ceiling_find(vm->cx, &study.subject, &fresh->ceiling)) {
        fresh->reading = study.subject.reading;
        kept = cached(vm, study.class, hold(fresh));
    }
    drop(fresh);
    study_close(&study);
    return kept;
}

static Value native_proved(Vm *vm, const Value *args)
{
    static const char *const readings[] = {"labels", "signs", "mistakes"};
    const Proved *proved = proved_of(vm, args[0]);
    double m;
    if (!proved || !arg_number(vm, args, 1, &m))
        return FAILED;
    const char *reason;
    double log_growth = ceiling_log_growth(&proved->ceiling, m, &reason);
    Reading reading = proved->ceiling.two_valued ? YES_IF_SECOND : proved->reading;
    Field fields[] = {{"log_growth", number(log_growth)},
                      {"reason", text_of(vm, reason)},
                      {"vc", number(proved->ceiling.vc)},
                      {"vc_reason", text_of(vm, proved->ceiling.vc_reason)},
                      {"counts", text_of(vm, readings[reading])}};
    return record_of(vm, fields, COUNT_OF(fields));
}

static Value native_stated(Vm *vm, const Value *args)
{
    Class *class = expect_class(vm, args[0]);
    if (!class)
        return FAILED;
    Value dimension = class_member(class, "vc_dimension");
    const Closure *method = as_closure(class_member(class, "log_growth"));
    const Closure *formula = class->predict ? class->predict : class->score;
    Value growth = NIL;
    if (method && method->proto->role == ROLE_METHOD) {
        Value flat = boxed(array_new(vm, VECTOR_OF(class->space.count), DOUBLE));
        if (!failed(flat))
            memset(as_array(flat)->tensor.data, 0, class->space.count * sizeof(double));
        Value h = hypothesis_new(vm, class, flat);
        growth = failed(h) ? FAILED : hypothesis_method(vm, h, method);
        release(h);
        release(flat);
    }
    Field fields[] = {{"vc", is_absent(dimension) ? NIL : retain(dimension)},
                      {"log_growth", growth},
                      {"assumed", boolean(!formula || !formula->proto->source->in_library)}};
    return record_of(vm, fields, COUNT_OF(fields));
}

static Value native_log_sauer(Vm *vm, const Value *args)
{
    double m, dimension;
    if (!arg_number(vm, args, 0, &m) || !arg_number(vm, args, 1, &dimension))
        return FAILED;
    return number(ROUNDED_UP(log_sauer(m, dimension)));
}

typedef Value Inquiry(Vm *vm, Search *search, const Value *args);

/* For the natives whose arguments start with (H, effort). */
static Value inquire(Vm *vm, const Value *args, Inquiry *inquiry)
{
    const Proved *proved = proved_of(vm, args[0]);
    if (!proved)
        return FAILED;
    if (!(args[1].number > 0 && args[1].number < INFINITY))
        return vm_error(vm, "effort must be a number above 0, not %s",
                        value_phrase(vm, args[1]).chars);
    if (proved->reading == YES_IF_MISTAKE)
        return vm_error(
            vm, "shattering needs predictions of one number or two labels, and %s has others",
            as_class(args[0])->name->chars);
    Study study;
    Search search = {0};
    Value result = FAILED;
    bool ok = study_open(vm, args[0], &study);
    if (ok && study.subject.formula && study.subject.formula->draws)
        vm_error(vm, "%s draws random numbers, so its members give no fixed labels",
                 study.class->name->chars);
    else if (ok && search_open(&search, vm->cx, &study.subject, &proved->ceiling, args[1].number))
        result = inquiry(vm, &search, args);
    search_close(&search);
    study_close(&study);
    if (!failed(result))
        vm_recover(vm); /* forgets the places of the members that the formula rejected */
    return result;
}

static Value witness_of(Vm *vm, Search *search, const Value *args)
{
    Points witness = {0};
    double upper;
    Set *domain = as_class(args[0])->domain;
    List *list = search_witness(search, args[2].number, &witness, &upper)
                     ? list_new(vm, witness.count)
                     : NULL;
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < witness.count; i++)
        ok = list_add(vm, list, point_from_cells(vm, domain, point_cells(&witness, i)));
    points_free(&witness);
    if (ok)
        return pair_of(vm, list_finish(vm, list), number(upper));
    drop(list);
    return FAILED;
}

static bool read_points(Vm *vm, const Subject *subject, const Set *domain, Value list,
                        Points *points)
{
    size_t count;
    bool ok = value_count(vm, list, &count) && points_new(vm->cx, subject, count, points);
    for (size_t i = 0; ok && i < count; i++) {
        Value point = value_item(vm, list, i);
        double *cells = point_cells(points, i);
        ok = point_to_cells(vm, domain, point, cells) &&
             (set_holds_cells(domain, cells) || fail_outside(vm, domain, cells));
        if (!ok)
            vm_note(vm, "each point must lie in the class's domain, %s",
                    value_phrase(vm, boxed(domain)).chars);
        release(point);
    }
    return ok;
}

static Value matrix_of_signs(Vm *vm, const Labellings *found)
{
    Array *signs = array_new(vm, MATRIX_OF(found->count, found->points), DOUBLE);
    for (size_t i = 0; signs && i < found->count * found->points; i++)
        tensor_set(&signs->tensor, i,
                   bit_at(labelling_at(found, i / found->points), i % found->points) ? 1 : -1);
    return boxed(signs);
}

static Value growth_of(Vm *vm, Search *search, const Value *args)
{
    enum { MOST_SIGNS = 1 << 25 };
    Ask ask = text_is(as_text(args[3]), "count")  ? ASK_COUNT
              : text_is(as_text(args[3]), "list") ? ASK_LIST
                                                  : ASK_WHETHER_ALL;
    Points points = {0};
    Labellings found = {0};
    Growth growth;
    Value result = FAILED;
    if (read_points(vm, search->subject, as_class(args[0])->domain, args[2], &points) &&
        search_growth(search, &points, ask, &found, &growth)) {
        bool listed = ask == ASK_LIST && growth.least == growth.most &&
                      found.count * found.points <= MOST_SIGNS;
        Field fields[] = {{"least", number(growth.least)},
                          {"most", number(growth.most)},
                          {"all", growth.all       ? TRUE
                                  : growth.not_all ? FALSE
                                                   : NIL},
                          {"signs", listed ? matrix_of_signs(vm, &found) : NIL}};
        result = record_of(vm, fields, COUNT_OF(fields));
    }
    labellings_free(&found);
    points_free(&points);
    return result;
}

static Value native_witness(Vm *vm, const Value *args)
{
    return inquire(vm, args, witness_of);
}

static Value native_labellings(Vm *vm, const Value *args)
{
    return inquire(vm, args, growth_of);
}

/* [low, high], or nil unless both are finite. */
static Value range_of(Vm *vm, const Study *study, const Compiled *compiled, const Space *labels)
{
    Extent extent = extent_of(NAN);
    if (compiled->formula &&
        !formula_extent(vm->cx, compiled->formula, &study->subject, labels, &extent))
        return FAILED;
    return isfinite(extent_size(extent)) ? vector_of(vm, (double[]){extent.low, extent.high}, 2)
                                         : NIL;
}

static Value native_covering(Vm *vm, const Value *args)
{
    double radius = args[1].number;
    if (!(radius > 0))
        return vm_error(vm, "the radius must be a number above 0, not %s",
                        value_phrase(vm, args[1]).chars);
    Study study;
    Covering covering;
    Value result = FAILED;
    if (study_open(vm, args[0], &study) &&
        subject_covering(vm->cx, &study.subject, radius, &covering)) {
        Field fields[] = {{"log_number", number(covering.log_number)},
                          {"convex", boolean(covering.convex)},
                          {"reason", text_of(vm, covering.reason)}};
        result = record_of(vm, fields, COUNT_OF(fields));
    }
    study_close(&study);
    return result;
}

typedef Value OfLoss(Vm *vm, const Study *study, const Compiled *loss);

static Value study_loss(Vm *vm, const Value *args, Value unknown, OfLoss *how)
{
    Study study;
    const Loss *loss = study_open(vm, args[0], &study) ? arg_object(vm, args, 1, &loss_type) : NULL;
    Value result = loss ? unknown : FAILED;
    if (loss && (study.class->labels || !loss->labelled)) {
        Question question = question_of(study.class, loss);
        Compiled *compiled = compile_question(vm, &question);
        result = !compiled ? FAILED : compiled->formula ? how(vm, &study, compiled) : unknown;
        drop(compiled);
    }
    study_close(&study);
    return result;
}

static Value loss_range(Vm *vm, const Study *study, const Compiled *loss)
{
    Space labels;
    if (!study->class->labels)
        return range_of(vm, study, loss, NULL);
    Class *members = class_of_members(vm, study->class, study->class->labels, &labels);
    Value range = members ? range_of(vm, study, loss, &labels) : FAILED;
    drop(members);
    return range;
}

static Value sees_only_prediction(Vm *vm, const Study *study, const Compiled *loss)
{
    bool only = false;
    if (study->subject.formula &&
        !formula_sees_only(vm->cx, loss->formula, study->subject.formula, &only))
        return FAILED;
    return boolean(only);
}

static Value native_loss_range(Vm *vm, const Value *args)
{
    return study_loss(vm, args, NIL, loss_range);
}

static Value native_sees_only_prediction(Vm *vm, const Value *args)
{
    return study_loss(vm, args, FALSE, sees_only_prediction);
}

const Native capacity_natives[] = {
    {"_proved(H, m)", native_proved, .kind = NATIVE_EFFECT},
    {"_stated(H)", native_stated, .kind = NATIVE_EFFECT},
    {"_witness(H, effort, goal)", native_witness, .kind = NATIVE_EFFECT},
    {"_labellings(H, effort, points, ask)", native_labellings, .kind = NATIVE_EFFECT},
    {"_covering(H, radius)", native_covering, .kind = NATIVE_EFFECT},
    {"_loss_range(H, L)", native_loss_range, .kind = NATIVE_EFFECT},
    {"_sees_only_prediction(H, L)", native_sees_only_prediction, .kind = NATIVE_EFFECT},
    {"_log_sauer(m, dimension)", native_log_sauer, .kind = NATIVE_PURE},
    {0},
};
