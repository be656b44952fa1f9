/* stdlib/samples/files.h: the arguments of natives that open files. Each reports as arg_error()
 * does. */
#ifndef HYPO_STDLIB_FILES_H
#define HYPO_STDLIB_FILES_H

#include "interp/native.h"
#include "runtime/data/file.h"

#define SEPARATORS ",;\t| :~^/!$&*@"

const char *arg_path(Vm *vm, const Value *args, size_t i);

/* Opens the path in argument 0, as bytes if `encoding` is 0, and else as text in the encoding
 * in that argument. The file is to be closed whatever the outcome. */
bool arg_open_file(Vm *vm, const Value *args, size_t encoding, DataFile *file);

/* A text of one character out of `allowed`; nil gives 0. */
bool arg_character(Vm *vm, const Value *args, size_t i, const char *allowed, const char *wanted,
                   char *character);
bool arg_separator(Vm *vm, const Value *args, size_t i, char *separator);

#endif
