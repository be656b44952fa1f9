/* interp/hypothesis.c: members of classes: their fields, and what calling one does. */
#include "interp/call.h"
#include "interp/class.h"
#include "interp/distribution.h"
#include "interp/layers.h"
#include "interp/point.h"
#include "interp/sample.h"
#include "interp/trace.h"

typedef struct {
    Object object;
    Value self;
    const Closure *closure; /* kept alive by the class */
    Finish *finish;
} Method;

static const Class *class_of(const Frame *frame)
{
    return as_hypothesis(frame->subject)->class;
}

static Value finish_method(Vm *vm, Frame *frame, Value result)
{
    (void)frame;
    vm->formula_depth--;
    return result;
}

static Value wrong_result(Vm *vm, const char *function, Value result, const Set *labels,
                          const char *wanted)
{
    if (as_symbol(result) && as_symbol(result)->coding)
        vm_error(vm, "`%s` gives a text, but must give %s", function, wanted);
    else
        vm_error(vm, "`%s` gives %s, but must give %s", function, value_kind(result).chars, wanted);
    release(result);
    return vm_note(vm, "the labels are %s", value_phrase(vm, boxed(labels)).chars);
}

/* Takes `v`, and gives it the form of a point of the labels. */
static Value in_form_of(Vm *vm, const char *function, Set *labels, Value v)
{
    Shape shape = SCALAR;
    if (failed(v) || !labels)
        return v;
    bool numbers = value_shape(v, &shape);
    if (labels->numeric && numbers && shape_equal(&shape, &labels->shape) &&
        value_is_boolean(v) == labels->boolean)
        return v;
    bool fits = numbers ? shape_equal(&shape, &labels->shape) ||
                              (labels->cells == 1 && shape_count(&shape) == 1)
                        : as_tuple(v) || as_record(v);
    if (is_nil(v) || (labels->numeric && !fits))
        return wrong_result(vm, function, v, labels,
                            labels->numeric ? shape_text(&labels->shape).chars : "a label");
    Value cells = point_encode(vm, labels, v);
    Value point = point_decode(vm, labels, cells);
    release(cells);
    release(v);
    return point;
}

static bool check_label(Vm *vm, const Set *labels, Value label)
{
    Shape shape;
    if (!value_shape(label, &shape) || !shape_equal(&shape, &labels->shape))
        return true;
    Value inside = point_in_set(vm, labels, label);
    if (as_symbol(inside))
        return trace_require(vm, inside);
    if (identical(inside, FALSE))
        vm_error(vm, "`predict` gives %s, which is not in %s", value_phrase(vm, label).chars,
                 value_phrase(vm, boxed(labels)).chars);
    return identical(inside, TRUE);
}

static Value finish_predict(Vm *vm, Frame *frame, Value result)
{
    Set *labels = class_of(frame)->labels;
    vm->formula_depth--;
    if (!labels || !labels->numeric || !set_is_finite(labels) || check_label(vm, labels, result))
        return in_form_of(vm, "predict", labels, result);
    release(result);
    return FAILED;
}

static Value finish_score(Vm *vm, Frame *frame, Value result)
{
    Set *labels = class_of(frame)->labels;
    Shape shape;
    vm->formula_depth--;
    if (failed(result) || !labels || !set_is_finite(labels))
        return in_form_of(vm, "score", labels, result);
    bool numbers = value_shape(result, &shape) && shape.rank <= 1;
    double count = numbers ? (double)shape_count(&shape) : -1;
    if (count != labels->size && !(count == 1 && labels->size == 2))
        return wrong_result(vm, "score", result, labels,
                            labels->size == 2 ? "one number, or two" : "one number for each label");
    Value score = value_reshape(
        vm, result, count == 1 && labels->size == 2 ? SCALAR : VECTOR_OF((size_t)count));
    release(result);
    return score;
}

static Value finish_decision(Vm *vm, Frame *frame, Value result)
{
    Set *labels = class_of(frame)->labels;
    Value score = finish_score(vm, frame, result);
    if (failed(score) || !labels || !set_is_finite(labels))
        return score;
    Value parts[3] = {NIL, NIL, NIL}, label;
    if (is_sequence(score)) {
        parts[0] = reduce_all(vm, PRIM_ARGMAX, score);
        label = point_at(vm, labels, parts[0]);
    } else {
        parts[0] = combine(vm, PRIM_LT, number(0), score);
        parts[1] = value_item(vm, boxed(labels), 1);
        parts[2] = value_item(vm, boxed(labels), 0);
        label = value_choose(vm, parts[0], parts[1], parts[2]);
    }
    release_values(parts, 3);
    return label;
}

static Value finish_distribution(Vm *vm, Frame *frame, Value result)
{
    if (failed(finish_method(vm, frame, result)) || as_distribution(result))
        return result;
    vm_error(vm, "`distribution` gives %s, but must give a distribution", value_kind(result).chars);
    release(result);
    return FAILED;
}

static Value call_method(Vm *vm, const Call *call, Value self, const Closure *closure,
                         Finish *finish)
{
    const Signature *signature = &closure->proto->signature;
    Value bound[MAX_PARAMETERS];
    unbind_all(bound, signature->count);
    bound[0] = self;
    if (!bind_arguments(vm, signature, call, 1, bound) || !check_bound(vm, signature, bound))
        return FAILED;
    if (!finish)
        return enter(vm, call, closure, bound, NULL, NIL);
    if (finish == finish_method || signature->count < 2 || is_absent(bound[1]))
        return enter_formula(vm, call, closure, bound, finish, self);
    const Class *class = as_hypothesis(self)->class;
    Value x = bound[1] = point_adopt(vm, class->domain, bound[1], class->takes_missing);
    Value entered = failed(x) ? FAILED : enter_formula(vm, call, closure, bound, finish, self);
    release(x);
    return entered;
}

static void method_children(Object *object, Visitor *visitor)
{
    visit_values(visitor, &((Method *)object)->self, 1);
}

static void method_print(Printer *printer, Value self)
{
    print_closure(printer, boxed(((Method *)as_object(self))->closure));
}

static Value method_call(Vm *vm, const Call *call)
{
    const Method *method = as_object(*call->slot);
    return call_method(vm, call, method->self, method->closure, method->finish);
}

static const Type method_type = {
    .name = "a function",
    .children = method_children,
    .print = method_print,
    .call = method_call,
};

Value hypothesis_method(Vm *vm, Value h, const Closure *closure)
{
    const Class *class = as_hypothesis(h)->class;
    Method *method = object_new(vm, &method_type, sizeof(Method));
    if (method) {
        method->self = retain(h);
        method->closure = closure;
        method->finish = closure == class->predict        ? finish_predict
                         : closure == class->score        ? finish_score
                         : closure == class->distribution ? finish_distribution
                         : closure == class->minimize     ? NULL
                                                          : finish_method;
    }
    return boxed(method);
}

static Value hypothesis_call(Vm *vm, const Call *call)
{
    const Class *class = as_hypothesis(*call->slot)->class;
    if (!class->predict && !class->score && class->distribution)
        return vm_error(vm,
                        "%s is a family of densities, and predicts nothing\n"
                        "note: log_density(h.distribution(), x) is its value at x",
                        class->name->chars);
    if (!class->predict && !class->score)
        return vm_error(vm, "%s defines neither `predict` nor `score`", class->name->chars);
    if (call->count == 1 && as_sample(call->slot[1])) {
        vm_error(vm, "a hypothesis is called on one point, not on a sample");
        return vm_note(vm, "predict(h, S) gives its output for each example");
    }
    return class->predict ? call_method(vm, call, *call->slot, class->predict, finish_predict)
                          : call_method(vm, call, *call->slot, class->score, finish_decision);
}

static Value traced_cells(Vm *vm, const Parameter *parameter, Shape shape, bool booleans)
{
    return trace_value(vm, graph_parameter(vm->cx, vm->trace->graph, parameter->offset, shape),
                       booleans);
}

static Shape traced_shape(const Parameter *parameter)
{
    return parameter->set->numeric ? parameter->set->shape : VECTOR_OF(parameter->set->cells);
}

Value hypothesis_parameter(Vm *vm, const Hypothesis *h, const Parameter *parameter)
{
    Set *set = parameter->set;
    if (!is_nil(h->flat))
        return point_decode_at(vm, set, h->flat, parameter->offset);
    Value cells =
        traced_cells(vm, parameter, traced_shape(parameter), set->numeric && set->boolean);
    if (set->numeric)
        return cells;
    Value point = point_decode(vm, set, cells);
    release(cells);
    return point;
}

Value hypothesis_flat(Vm *vm, const Hypothesis *h)
{
    if (!is_nil(h->flat))
        return retain(h->flat);
    const Class *class = h->class;
    List *pieces = list_new(vm, class->parameters.count);
    bool ok = pieces != NULL;
    for (size_t i = 0; ok && i < class->parameters.count; i++) {
        const Parameter *parameter = &class->parameters.items[i];
        Value cells = traced_cells(vm, parameter, traced_shape(parameter), false);
        ok = list_add(vm, pieces, value_reshape(vm, cells, VECTOR_OF(parameter->set->cells)));
        release(cells);
    }
    Value flat = ok ? value_apply(vm, &(Operation){.prim = PRIM_CONCAT}, pieces->values.items,
                                  pieces->values.count)
                    : FAILED;
    drop(pieces);
    return flat;
}

static Value hypothesis_field(Vm *vm, Value self, Text *name)
{
    const Hypothesis *h = as_object(self);
    const Class *class = h->class;
    const Parameter *parameter = class_parameter(class, name->chars);
    if (parameter)
        return hypothesis_parameter(vm, h, parameter);
    Value member = class_member(class, name->chars);
    if (as_closure(member) && as_closure(member)->proto->role == ROLE_METHOD)
        return hypothesis_method(vm, self, as_closure(member));
    if (text_is(name, "layers") && class->layers.count > 0)
        return layers_of(vm, h);
    if (text_is(name, "class"))
        return retain(boxed(class));
    if (text_is(name, "fit"))
        return is_nil(h->flat) ? trace_refuse(vm, "reading `fit`")
               : h->fit        ? retain(boxed(h->fit))
                               : record_of(vm, NULL, 0);
    if (text_is(name, "predict") && class->score)
        return retain(self);
    return class_type.field(vm, boxed(class), name);
}

static void hypothesis_fields(Value self, Buffer *names)
{
    class_list_fields(as_hypothesis(self)->class, names);
    buffer_puts(names,
                as_hypothesis(self)->class->layers.count ? "layers\nclass\nfit\n" : "class\nfit\n");
}

static void hypothesis_print(Printer *outer, Value self)
{
    Printer rounding = *outer, *printer = &rounding;
    rounding.digits = outer->brief && !outer->digits ? READABLE_DIGITS : outer->digits;
    const Hypothesis *h = as_object(self);
    const Class *class = h->class;
    bool tall = printer->depth == 1 && printer->brief;
    print_class_name(outer, class);
    buffer_puts(printer->out, tall ? "" : " {");
    for (size_t i = 0; i < class->parameters.count; i++) {
        const Parameter *parameter = &class->parameters.items[i];
        if (parameter->set->cells == 0 || (printer->brief && is_of_layer(parameter)))
            continue;
        Value value = hypothesis_parameter(printer->vm, h, parameter);
        buffer_printf(printer->out, "%s%s = ",
                      tall ? "\n  "
                      : i  ? ", "
                           : "",
                      parameter->name->chars);
        printer->out->failed |= failed(value);
        (tall ? print_block : print_inner)(printer, value);
        release(value);
    }
    if (tall && class->layers.count > 0)
        print_layers(printer, class);
    buffer_puts(printer->out, !tall ? "}" : h->fit ? "\n  fit = " : "");
    if (tall && h->fit)
        print_inner(printer, boxed(h->fit));
}

static void hypothesis_children(Object *object, Visitor *visitor)
{
    Hypothesis *h = (Hypothesis *)object;
    visit_object(visitor, h->class);
    visit_object(visitor, h->fit);
    visit_object(visitor, h->history);
    visit_values(visitor, &h->flat, 1);
}

const Type hypothesis_type = {
    .name = "a hypothesis",
    .children = hypothesis_children,
    .print = hypothesis_print,
    .field = hypothesis_field,
    .list_fields = hypothesis_fields,
    .call = hypothesis_call,
};

Value hypothesis_new(Vm *vm, Class *class, Value flat)
{
    Hypothesis *h = failed(flat) ? NULL : object_new(vm, &hypothesis_type, sizeof(Hypothesis));
    if (h) {
        h->class = hold(class);
        h->flat = retain(flat);
    }
    return boxed(h);
}

Hypothesis *hypothesis_own(Vm *vm, Value h)
{
    Hypothesis *shared = as_hypothesis(h);
    if (!shared || has_one_owner(shared))
        return shared;
    Hypothesis *own = as_hypothesis(hypothesis_new(vm, shared->class, shared->flat));
    if (own) {
        own->fit = hold(shared->fit);
        own->history = hold(shared->history);
    }
    release(h);
    return own;
}
