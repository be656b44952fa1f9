#!/usr/bin/env bash
# Prints docs/library.md from the library's help. `make reference` writes it.
#
# usage: docs/reference.sh HYPO
set -euo pipefail
shopt -s nullglob
hypo=$(realpath "$1")
cd "$(dirname "$0")/../stdlib"

# Each topic has the names that these files, in any folder of stdlib/, define, in their order there.
topics='Scripts: script repeat temporary
Values and lists: values lists ordering
Text: texts format dates
Functions of numbers: elementwise counting derivative
Arrays: arrays covariance linear_algebra
Sets: sets
Samples and files: examples reading files writing samples tables
Classes: classes classic
Losses: losses
Risk and its minimiser: risk erm
Distributions: distributions expectation families relatives compound conditional bayes_risk densities
Capacity: capacity
Guarantees: bounds guarantees
Experiments: experiments
Networks: layers networks linear_regions
Descent: descent
Learners with labels: generative local boosting kernels ranking
Learners without labels: kmeans clusters cluster_scores mixtures kernel_density representation manifolds association gibbs
Acting: acting reinforcement
From a table to a model: preparing transform pipelines judging coefficients models
Pictures: plot'

names=$("$hypo" doc)

defined_in() {
    local stem file
    for stem; do
        for file in */"$stem".ml */"$stem".c; do
            case $file in
            *.ml) sed -nE 's/^[a-z]+ (\w+).*/\1/p' "$file" ;;
            *.c) sed -nE '/^const Native/,$ s/^    (\{|[A-Z_]+\()"(\w+).*/\2/p' "$file" ;;
            esac
        done
    done | grep -xF -e "$names"
}

# A signature goes on after a line that ends in a comma.
# Markdown must not take a product for emphasis, or a comparison for a tag.
entry() {
    "$hypo" doc "$1" | awk -F '`' -v OFS='`' '
        !titled { sub(/^ +/, " "); title = title $0 }
        !titled { if (titled = !/,$/) printf "\n### `%s`\n\n", title; next }
        /^    / { printf "%s%s\n", in_example++ ? "" : "\n", $0; next }
                { for (i = 1; i <= NF; i += 2) gsub(/[*<]/, "\\\\&", $i)
                  printf "%s%s\n", in_example ? "\n" : "", $0; in_example = 0 }'
}

cat <<'END'
# The library

Every script has these names. `hypo doc NAME` shows the same help, and `make reference` writes this
page from it. Any argument may be given by name. An `algorithm` that is called without its sample
gives the learner that waits for one.

| Topic | Names |
|---|---|
END
listed=
while IFS=: read -r topic stems; do
    read -ra stems <<<"$stems"
    own=$(defined_in "${stems[@]}")
    anchor=${topic,,}
    echo "| [$topic](#${anchor// /-}) | \`${own//$'\n'/\` \`}\` |"
    listed+=$own$'\n'
done <<<"$topics"

if ! diff <(sort <<<"$names") <(printf %s "$listed" | sort) >&2; then
    echo "docs/reference.sh: each name above needs exactly one topic" >&2
    exit 1
fi

while IFS=: read -r topic stems; do
    read -ra stems <<<"$stems"
    printf '\n## %s\n' "$topic"
    for name in $(defined_in "${stems[@]}"); do
        entry "$name"
    done
done <<<"$topics"
