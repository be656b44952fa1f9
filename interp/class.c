/* interp/class.c: classes: how a declaration builds one, and what it is as a value. */
#include "interp/class.h"

#include "interp/compiled.h"
#include "interp/layers.h"
#include "interp/operate.h"
#include "interp/point.h"
#include "interp/print.h"

static void class_children(Object *object, Visitor *visitor)
{
    Class *class = (Class *)object;
    const void *parts[] = {class->name,   class->arguments, class->domain,
                           class->labels, class->history,   class->family};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        visit_object(visitor, parts[i]);
    visit_values(visitor, &class->makers, 1);
    for (size_t i = 0; i < class->parameters.count; i++) {
        visit_object(visitor, class->parameters.items[i].name);
        visit_object(visitor, class->parameters.items[i].set);
        visit_values(visitor, &class->parameters.items[i].start, 1);
    }
    for (size_t i = 0; i < class->members.count; i++) {
        visit_object(visitor, class->members.items[i].name);
        visit_values(visitor, &class->members.items[i].value, 1);
    }
    for (size_t i = 0; i < class->layers.count; i++)
        visit_object(visitor, class->layers.items[i].layer);
    visit_object(visitor, class->capacity);
    for (size_t i = 0; i < CACHED_FORMULAS; i++)
        visit_object(visitor, class->compiled[i]);
}

static void class_destroy(Object *object)
{
    Class *class = (Class *)object;
    for (size_t i = 0; i < class->layers.count; i++)
        mem_free(class->layers.items[i].parameters.items);
    mem_free(class->layers.items);
    mem_free(class->parameters.items);
    mem_free(class->members.items);
    mem_free(class->blocks.items);
    arena_free(&class->tables);
}

/* Whether the argument reads just as its default is written. */
static bool is_default(Vm *vm, const Class *class, size_t i)
{
    const Formal *formal = &class->family->signature.formals[i];
    size_t length = formal->fallback.end - formal->fallback.start;
    if (!formal->optional)
        return false;
    Phrase argument = value_phrase(vm, class->arguments->items[i]);
    return strlen(argument.chars) == length &&
           !memcmp(argument.chars, class->family->source->text + formal->fallback.start, length);
}

static void print_chosen_arguments(Printer *printer, const Class *class)
{
    size_t shown = 0;
    buffer_puts(printer->out, "(");
    for (size_t i = 0; i < class->arguments->count; i++) {
        Value argument = class->arguments->items[i];
        if (is_default(printer->vm, class, i))
            continue;
        buffer_puts(printer->out, shown++ ? ", " : "");
        if (shown <= i || (is_boolean(argument) && i + 1 == class->arguments->count))
            buffer_printf(printer->out, "%s = ", class->family->signature.formals[i].name);
        print_inner(printer, argument);
    }
    buffer_puts(printer->out, ")");
}

void print_class_name(Printer *printer, const Class *class)
{
    buffer_puts(printer->out, class->name->chars + (class->name->chars[0] == '_'));
    if (class->family && printer->brief)
        print_chosen_arguments(printer, class);
    else if (class->arguments)
        print_inner(printer, boxed(class->arguments));
}

static void class_print(Printer *printer, Value self)
{
    const Class *class = as_object(self);
    print_class_name(printer, class);
    if (printer->depth > 1)
        return;
    buffer_puts(printer->out, " : ");
    print_inner(printer, boxed(class->domain));
    if (class->labels) {
        buffer_puts(printer->out, " -> ");
        print_inner(printer, boxed(class->labels));
    }
    for (size_t i = 0; i < class->parameters.count; i++) {
        const Parameter *parameter = &class->parameters.items[i];
        if (parameter->set->cells == 0 || is_of_layer(parameter))
            continue;
        buffer_printf(printer->out, "\n  %s %s in ", parameter->penalized ? "param" : "bias",
                      parameter->name->chars);
        print_inner(printer, boxed(parameter->set));
    }
    if (class->layers.count > 0)
        print_layers(printer, class);
}

static bool class_length(Vm *vm, Value self, size_t *length)
{
    const Class *class = as_object(self);
    if (class->size > 0x1p53)
        return fail(vm->cx, "%s has %s members, so they cannot be listed",
                    value_phrase(vm, self).chars,
                    class->log_size < INFINITY ? "more than 2^53" : "infinitely many");
    *length = (size_t) class->size;
    return true;
}

static Value class_item(Vm *vm, Value self, size_t position)
{
    Class *class = as_object(self);
    Array *flat = array_new(vm, VECTOR_OF(class->space.count), DOUBLE);
    for (size_t i = class->parameters.count; flat && i-- > 0;) {
        const Parameter *parameter = &class->parameters.items[i];
        size_t size = (size_t)parameter->set->size;
        set_cells_at(parameter->set, position % size,
                     (double *)flat->tensor.data + parameter->offset);
        position /= size;
    }
    Value h = hypothesis_new(vm, class, boxed(flat));
    drop(flat);
    return h;
}

static Value class_index(Vm *vm, Value self, Value key)
{
    Class *class = as_object(self);
    Value flat = class_vector(vm, class, key);
    bool ok = !as_array(flat) || class_check(vm, class, as_array(flat));
    Value h = ok ? hypothesis_new(vm, class, flat) : FAILED;
    release(flat);
    return h;
}

const Parameter *class_parameter(const Class *class, const char *name)
{
    for (size_t i = 0; i < class->parameters.count; i++)
        if (text_is(class->parameters.items[i].name, name))
            return &class->parameters.items[i];
    return NULL;
}

Value class_member(const Class *class, const char *name)
{
    for (size_t i = class->members.count; i-- > 0;)
        if (text_is(class->members.items[i].name, name))
            return class->members.items[i].value;
    return ABSENT;
}

static const Closure *as_method(Value member)
{
    const Closure *closure = as_closure(member);
    return closure && closure->proto->role == ROLE_METHOD ? closure : NULL;
}

static Value class_field(Vm *vm, Value self, Text *name)
{
    const Class *class = as_object(self);
    if (text_is(name, "domain"))
        return retain(boxed(class->domain));
    if (text_is(name, "labels"))
        return retain(boxed_or_nil(class->labels));
    Value member = class_member(class, name->chars);
    if (!as_method(member) && !class_parameter(class, name->chars))
        return retain(member);
    vm_error(vm, "`%s` belongs to a member of the class, and not to the class", name->chars);
    return vm_note(vm, "erm(H, L, S) learns a member, and member(H, ...) makes one");
}

void class_list_fields(const Class *class, Buffer *names)
{
    for (size_t i = 0; i < class->parameters.count && !is_of_layer(&class->parameters.items[i]);
         i++)
        buffer_printf(names, "%s\n", class->parameters.items[i].name->chars);
    for (size_t i = 0; i < class->members.count; i++)
        buffer_printf(names, "%s\n", class->members.items[i].name->chars);
    buffer_puts(names, "domain\nlabels\n");
}

static void list_fields(Value self, Buffer *names)
{
    class_list_fields(as_object(self), names);
}

static Value class_call(Vm *vm, const Call *call)
{
    (void)call;
    vm_error(vm, "cannot call a class");
    return vm_note(vm, "erm(H, L, S) learns a member, and member(H, ...) makes one");
}

const Type class_type = {
    .name = "a class",
    .children = class_children,
    .destroy = class_destroy,
    .print = class_print,
    .length = class_length,
    .item = class_item,
    .index = class_index,
    .field = class_field,
    .list_fields = list_fields,
    .call = class_call,
};

Value class_begin(Vm *vm, Text *name, Tuple *arguments, Value domain, Value labels)
{
    if (vm->trace)
        return trace_refuse(vm, "making a class");
    Class *class = object_new(vm, &class_type, sizeof(Class));
    if (class && (class->domain = set_from_value(vm, domain, "the domain")) &&
        (is_nil(labels) || (class->labels = set_from_value(vm, labels, "the labels")))) {
        class->name = hold(name);
        class->arguments = hold(arguments);
        class->size = 1;
        class->serial = ++vm->hypo->serial;
        return boxed(class);
    }
    drop(class);
    return FAILED;
}

/* The block for `repeats` points of a set that has no parts. */
static bool add_block(Vm *vm, Class *class, const Set *set, size_t repeats, bool penalized)
{
    static const BlockKind kinds[] = {
        [SET_INTERVAL] = BLOCK_INTERVAL, [SET_POSITIVE] = BLOCK_POSITIVE, [SET_RANGE] = BLOCK_GRID,
        [SET_GRID] = BLOCK_GRID,         [SET_LISTED] = BLOCK_LISTED,     [SET_BALL] = BLOCK_BALL,
        [SET_SIMPLEX] = BLOCK_SIMPLEX,   [SET_DEFINITE] = BLOCK_DEFINITE,
    };
    Block block = {kinds[set->kind],
                   class->space.count,
                   repeats * set->cells,
                   penalized,
                   set->low,
                   set->high,
                   set->kind == SET_DEFINITE ? set->count : set->cells,
                   set->count,
                   NULL};
    if (set->size == 0 || (set->kind == SET_RANGE && set->size > 0x1p53))
        return fail(vm->cx, "a parameter cannot range over %s, which is %s",
                    value_phrase(vm, boxed(set)).chars, set->size ? "too long" : "empty");
    if (set->coded) {
        block.kind = BLOCK_GRID;
        block.low = 1;
        block.high = set->size;
    } else if (set->kind == SET_LISTED) {
        double *values = ARENA_NEW(vm->cx, &class->tables, double, set->count * set->cells);
        for (size_t i = 0; values && i < set->count; i++)
            set_cells_at(set, i, values + i * set->cells);
        block.values = values;
    }
    class->space.count += block.count;
    return !class->tables.failed && (block.count == 0 || PUSH(vm->cx, &class->blocks, block));
}

static bool add_blocks(Vm *vm, Class *class, const Set *set, size_t repeats, bool penalized)
{
    if (set->kind == SET_POWER)
        return add_blocks(vm, class, set_part(set, 0), repeats * set->count, penalized);
    if (set->kind != SET_PRODUCT && set->kind != SET_RECORD)
        return add_block(vm, class, set, repeats, penalized);
    for (size_t i = 0; i < repeats * set->count; i++)
        if (!add_blocks(vm, class, set_part(set, i % set->count), 1, penalized))
            return false;
    return true;
}

bool class_add_parameter(Vm *vm, Class *class, Text *name, Value set, Value start, bool penalized)
{
    if (!RESERVE(vm->cx, &class->parameters, class->parameters.count + 1))
        return false;
    Set *members = set_from_value(vm, set, "the range of a parameter");
    if (!members)
        return false;
    class->parameters.items[class->parameters.count++] =
        (Parameter){hold(name), members, class->space.count, penalized, retain(start)};
    class->size *= members->size;
    class->log_size += members->log_size;
    return add_blocks(vm, class, members, 1, penalized);
}

bool class_add_member(Vm *vm, Class *class, Text *name, Value value)
{
    if (!RESERVE(vm->cx, &class->members, class->members.count + 1))
        return false;
    class->members.items[class->members.count++] = (Member){hold(name), retain(value)};
    return true;
}

static bool gather_history(Vm *vm, Class *class)
{
    List *parts = list_new(vm, class->members.count + class->parameters.count);
    bool ok = parts != NULL;
    for (size_t i = 0; ok && i < class->members.count; i++)
        ok = list_add(vm, parts, retain(class->members.items[i].value));
    for (size_t i = 0; ok && i < class->parameters.count; i++)
        ok = list_add(vm, parts, retain(class->parameters.items[i].start));
    Value held[] = {boxed(parts), boxed_or_nil(class->arguments)};
    class->history = ok ? history_of(vm, held, COUNT_OF(held)) : NULL;
    drop(parts);
    return class->history && replace(&class->makers, running_histories(vm));
}

Space class_space(const Class *class)
{
    static const Block none; /* loops add the count to the pointer, which NULL does not allow */
    return (Space){class->blocks.count ? class->blocks.items : &none, class->blocks.count,
                   class->space.count};
}

bool class_seal(Vm *vm, Class *class)
{
    class->takes_missing = identical(class_member(class, "takes_missing"), TRUE);
    class->predict = as_method(class_member(class, "predict"));
    class->score = as_method(class_member(class, "score"));
    class->minimize = as_method(class_member(class, "minimize"));
    class->distribution = as_method(class_member(class, "distribution"));
    if (!check_formulas(vm, class))
        return false;
    class->sealed = true;
    class->space = class_space(class);
    return gather_history(vm, class);
}

static bool check_parameter(Vm *vm, const Parameter *parameter, const double *cells)
{
    if (set_holds_cells(parameter->set, cells))
        return true;
    Value given = parameter->set->plain ? point_from_cells(vm, parameter->set, cells)
                                        : vector_of(vm, cells, parameter->set->cells);
    if (!failed(given))
        fail(vm->cx, "the parameter %s is %s, which is not in %s", parameter->name->chars,
             value_phrase(vm, given).chars, value_phrase(vm, boxed(parameter->set)).chars);
    release(given);
    return false;
}

static bool start_parameter(Vm *vm, const Parameter *parameter, Value given, double *flat)
{
    Value start = is_absent(given) ? vm_call(vm, parameter->start, NULL, 0) : retain(given);
    double *cells = flat + parameter->offset;
    bool ok = !failed(start);
    if (is_scalar(start) && parameter->set->numeric) { /* one number starts every entry */
        for (size_t i = 0; i < parameter->set->cells; i++)
            cells[i] = as_scalar(start);
    } else if (ok && !(ok = point_to_cells(vm, parameter->set, start, cells))) {
        vm_note(vm, "this is the value of the parameter %s", parameter->name->chars);
    }
    release(start);
    return ok && check_parameter(vm, parameter, cells);
}

static bool check_given_names(Vm *vm, const Class *class, const Tuple *given)
{
    for (size_t i = 0; given && i < given->count; i++) {
        Suggestion suggestion = {.wanted = as_text(given->keys->items[i])->chars};
        if (class_parameter(class, suggestion.wanted))
            continue;
        for (size_t j = 0; j < class->parameters.count; j++)
            suggest(&suggestion, class->parameters.items[j].name->chars,
                    class->parameters.items[j].name->length);
        vm_error(vm, "%s has no parameter `%s`", class->name->chars, suggestion.wanted);
        if (suggestion.best[0])
            vm_note(vm, "did you mean `%s`?", suggestion.best);
        return false;
    }
    return true;
}

Array *class_start(Vm *vm, const Class *class, const Tuple *given)
{
    Array *flat = array_new(vm, VECTOR_OF(class->space.count), DOUBLE);
    bool ok = flat && check_given_names(vm, class, given), random = false;
    for (size_t i = 0; i < class->parameters.count; i++)
        random |= !given || is_absent(record_get(given, class->parameters.items[i].name));
    ok = ok && (!random || space_start(vm->cx, &class->space, flat->tensor.data));
    for (size_t i = 0; ok && i < class->parameters.count; i++) {
        const Parameter *parameter = &class->parameters.items[i];
        Value own = given ? record_get(given, parameter->name) : ABSENT;
        if (!is_absent(own) || !is_nil(parameter->start))
            ok = start_parameter(vm, parameter, own, flat->tensor.data);
    }
    if (ok)
        return flat;
    drop(flat);
    return NULL;
}

Value class_vector(Vm *vm, const Class *class, Value v)
{
    Shape shape;
    if (!value_shape(v, &shape) || shape.rank != 1 || shape.dims[0] != class->space.count)
        return vm_error(vm, "the parameters of %s are a vector of %zu, not %s", class->name->chars,
                        class->space.count, value_kind(v).chars);
    return value_is_boolean(v) ? value_binary(vm, PRIM_MUL, v, number(1)) : retain(v);
}

static bool is_unconstrained(const Set *set)
{
    while (set->kind == SET_POWER)
        set = set_part(set, 0);
    return set->kind == SET_INTERVAL && isinf(set->low) && isinf(set->high);
}

/* Free parameters are not looked at, so that H[w] costs nothing in a training loop. */
bool class_check(Vm *vm, const Class *class, const Array *flat)
{
    bool ok = true;
    for (size_t i = 0; ok && i < class->parameters.count; i++) {
        const Parameter *parameter = &class->parameters.items[i];
        if (is_unconstrained(parameter->set))
            continue;
        double *cells = mem_alloc(vm->cx, parameter->set->cells, sizeof *cells);
        for (size_t j = 0; cells && j < parameter->set->cells; j++)
            cells[j] = tensor_get(&flat->tensor, parameter->offset + j);
        ok = cells && check_parameter(vm, parameter, cells);
        if (!ok)
            vm_note(vm, "project(H, w) is the nearest vector inside the parameter sets");
        mem_free(cells);
    }
    return ok;
}
