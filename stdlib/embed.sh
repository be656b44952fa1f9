#!/bin/sh
# Writes the C source that holds the given files, as stdlib/embedded.h declares them.
set -eu

echo '#include "stdlib/embedded.h"'
count=0 table=
for file in "$@"; do
    echo "static const unsigned char file${count}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
    table="$table {\"$file\", (const char *)file$count, sizeof file$count - 1},"
    count=$((count + 1))
done
echo "const EmbeddedFile embedded_files[] = {$table};"
echo "const size_t embedded_file_count = $count;"
