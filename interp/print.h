/* interp/print.h: values as text. */
#ifndef HYPO_PRINT_H
#define HYPO_PRINT_H

#include "interp/value.h"

enum {
    WHOLE_UP_TO = 100,   /* items that a brief list shows in full */
    READABLE_DIGITS = 6, /* of the numbers in a summary */
};

struct Printer {
    Vm *vm;
    Buffer *out;
    bool brief; /* long lists and sets are cut short */
    int depth;  /* 1 for the value that was asked for; deeper ones take one line */
    int digits; /* significant ones, of numbers that are not whole; 0: all that they need */
};

/* As `print` shows it if brief, and as `text` gives it if not. Failure shows in the buffer. */
void value_print(Vm *vm, Buffer *out, Value v, bool brief);

/* For a Type's print function: a value inside another, where a text is quoted. */
void print_inner(Printer *printer, Value v);
/* Likewise, but a matrix takes a line for each row. */
void print_block(Printer *printer, Value v);

/* For messages: the value as it would be written, cut short. */
Phrase value_phrase(Vm *vm, Value v);

void print_text(Printer *printer, Value self);
void print_array(Printer *printer, Value self);
void print_list(Printer *printer, Value self);
void print_tuple(Printer *printer, Value self);
void print_set(Printer *printer, Value self);

#endif
