# Builds Hypo. All output goes to $(BUILD).
#
#   make           builds build/hypo and build/libhypo.a, and installs nothing
#   make deps      installs the Debian packages that are missing
#   make demo      learns from the iris data
#   make test      runs test-units, test-scripts and test-docs
#   make install   also uninstall, deb, dist and test-install: see docs/installing.md
#   make coverage  runs the tests under gcov, and fails if they reach under 90% of the C lines
#   make bench     races Hypo against its peers; PYTHON has them, and BENCH names workloads
#   make fuzz      fuzzes each of PARSERS for SECONDS, with clang's libFuzzer
#   make reference writes docs/library.md from the help of the library
#   make lint      checks the layout of the code, and runs clang-tidy, flake8 and mypy
#   make format    lays the code out
#
# CC=clang picks the compiler. SANITIZE=1 builds under ASan and UBSan, in build/sanitize.
# STRICT=1 makes every warning an error, as .ci/run does.

ifdef SANITIZE
BUILD ?= build/sanitize
CFLAGS ?= -O1 -g1
override CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra $(if $(STRICT),-Werror) -Wmissing-prototypes -Wstrict-prototypes -Wshadow
LANGUAGE = -std=c11 -D_GNU_SOURCE -I. -I$(BUILD)
ALL_CFLAGS = $(LANGUAGE) -pthread -fPIC -fvisibility=hidden -fno-math-errno $(WARNINGS) $(CFLAGS)
LDLIBS = -Wl,--as-needed -lgsl -lgslcblas -lsleef -lglpk -ljansson -lz -ldl -lm -pthread

MAKEFLAGS += --no-builtin-rules
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

.PHONY: all deps demo reference test test-units test-scripts test-docs coverage bench fuzz
.PHONY: lint format clean FORCE
.DELETE_ON_ERROR:

all: $(BUILD)/hypo

clean:
	rm -rf $(BUILD)

# Packages. Each comes with the command, header or library that shows it to be there.

BUILD_NEEDS := gcc:$(firstword $(CC)) libc6-dev:stdio.h bison:bison flex:flex m4:m4 \
               libgsl-dev:gsl/gsl_version.h libsleef-dev:sleef.h libglpk-dev:glpk.h \
               libjansson-dev:jansson.h zlib1g-dev:zlib.h libedit-dev:histedit.h \
               libopenblas0-pthread:libopenblas.so.0
TEST_NEEDS := libcriterion-dev:criterion/criterion.h gnuplot-nox:gnuplot
LINT_NEEDS := clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck flake8:/usr/bin/flake8 \
              mypy:/usr/bin/mypy python3-numpy:/usr/bin/f2py3
COVERAGE_NEEDS := gcovr:gcovr
PACKAGE_NEEDS := dpkg-dev:dpkg-shlibdeps
INSTALL_TEST_NEEDS := g++:c++ pkgconf:pkg-config valgrind:valgrind locales:/usr/sbin/locale-gen

missing = $(shell for need in $1; do sign=$${need#*:}; case $$sign in \
            (*.h) $(CC) $(CPPFLAGS) -E -include $$sign -x c /dev/null;; \
            (*.so.*) test -e "$$($(CC) -print-file-name=$$sign)";; \
            (*) command -v $$sign;; \
          esac >/dev/null 2>&1 || echo $${need%%:*}; done)
require = @set -- $(call missing,$1); test -z "$$*" || \
          { echo "Missing packages: $$*. On Debian, 'make $2' installs them." >&2; exit 1; }
APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -q

deps:
	@set -- $(call missing,$(BUILD_NEEDS) $(TEST_NEEDS) \
	                       $(if $(filter lint format,$(MAKECMDGOALS)),$(LINT_NEEDS)) \
	                       $(if $(filter coverage,$(MAKECMDGOALS)),$(COVERAGE_NEEDS)) \
	                       $(if $(filter deb test-install,$(MAKECMDGOALS)),$(PACKAGE_NEEDS)) \
	                       $(if $(filter test-install,$(MAKECMDGOALS)),$(INSTALL_TEST_NEEDS))); \
	test -z "$$*" || { $(APT) update && $(APT) install -y --no-install-recommends "$$@"; }

# Everything is built after this file, which changes when the compiler or its flags do.
SETTINGS := $(BUILD)/settings
SETTINGS_NOW := $(CC) $(CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS)
ifneq ($(file <$(SETTINGS)),$(SETTINGS_NOW))
$(SETTINGS): FORCE
endif
$(SETTINGS): | $(filter deps,$(MAKECMDGOALS))
	$(call require,$(BUILD_NEEDS),deps)
	@mkdir -p $(@D) && echo '$(SETTINGS_NOW)' >$@

# The library and the command.

SOURCES := $(wildcard grammar/*.c runtime/*/*.c runtime/solve/*/*.c interp/*.c interp/compiler/*.c \
                      interp/stepper/*.c stdlib/*.c stdlib/*/*.c)
GENERATED := $(BUILD)/grammar/lexer.c $(BUILD)/grammar/parser.c $(BUILD)/embedded.c
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(GENERATED:.c=.o)
COMMAND := $(patsubst %.c,$(BUILD)/%.o,$(wildcard interp/cli/*.c))
EMBEDDED := $(sort $(wildcard stdlib/*/*.ml stdlib/data/*))
COMPILE = $(CC) $(CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

-include runtime/array/kernels.mk runtime/points/kernels.mk

$(BUILD)/hypo: $(COMMAND) $(BUILD)/libhypo.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -ledit -o $@

$(BUILD)/libhypo.a: $(OBJECTS)
	@rm -f $@ && $(AR) rcs $@ $^

$(OBJECTS) $(COMMAND) $(GENERATED): $(SETTINGS)
$(filter $(BUILD)/grammar/%,$(OBJECTS)): | $(BUILD)/grammar/parser.h

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(GENERATED:.c=.o): %.o: %.c
	$(COMPILE)

$(BUILD)/grammar/parser.c $(BUILD)/grammar/parser.h &: grammar/parser.y $(SETTINGS)
	@mkdir -p $(@D)
	bison -Wall -Werror --defines=$(BUILD)/grammar/parser.h -o $(BUILD)/grammar/parser.c $<

$(BUILD)/grammar/lexer.c: grammar/lexer.l
	@mkdir -p $(@D)
	flex -o $@ $<

# The folders stand for the files that have left them.
$(BUILD)/embedded.c: $(EMBEDDED) $(wildcard stdlib/*/) stdlib/embed.sh
	@sh stdlib/embed.sh $(EMBEDDED) >$@

demo: $(BUILD)/hypo
	$(BUILD)/hypo examples/iris.ml

reference: $(BUILD)/hypo
	docs/reference.sh $< >$(BUILD)/library.md && mv $(BUILD)/library.md docs/library.md

include interp/install.mk

# Tests. Each file of tests/unit is one Criterion program.

UNITS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

$(BUILD)/can-test: $(SETTINGS)
	$(call require,$(TEST_NEEDS),deps)
	@touch $@

$(UNITS:=.o): $(BUILD)/can-test

$(UNITS): %: %.o $(BUILD)/libhypo.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -lcriterion $(LDLIBS) -o $@

test: $(UNITS) $(BUILD)/hypo
	@tests/run $(BUILD) units scripts docs

test-units: $(UNITS)
test-units test-scripts test-docs: $(BUILD)/hypo
	@tests/run $(BUILD) $(@:test-%=%)

# Coverage has a build of its own. Counters are atomic, since a lost count can make a line seem run.

COVERED := grammar runtime interp stdlib
COUNTS := build/coverage

coverage: $(SETTINGS)
	$(call require,$(COVERAGE_NEEDS),deps coverage)
	@mkdir -p $(COUNTS) && find $(COUNTS) -name '*.gcda' -delete
	@$(MAKE) CC=gcc BUILD=$(COUNTS) CFLAGS='-O1 --coverage -fprofile-update=atomic' test
	@gcovr $(COVERED:%=--filter %/) --json $(COUNTS)/lines.json $(COUNTS)
	@for folder in $(COVERED); do printf '%-8s ' $$folder && \
	    gcovr -a $(COUNTS)/lines.json --filter $$folder/ --print-summary | grep ^lines: || exit; done
	@gcovr -a $(COUNTS)/lines.json --print-summary --fail-under-line 90 >$(COUNTS)/report.txt; \
	    status=$$?; sed -n 's/^lines:/all      &/p' $(COUNTS)/report.txt; exit $$status

PYTHON ?= python3

BENCH_HOSTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

$(BUILD)/tests/bench/limits.o: private override CFLAGS += -march=native -ffp-contract=fast

$(BENCH_HOSTS): %: %.o $(BUILD)/libhypo.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

bench: $(BUILD)/hypo $(BENCH_HOSTS)
	@$(PYTHON) -B tests/bench/bench.py $(BUILD)/hypo $(BENCH)

# Fuzzing has a build of its own. The kernels parse nothing, so their paths are not followed.

PARSERS ?= script csv libsvm npy idx model
SECONDS ?= 600

fuzz:
	@$(MAKE) CC=clang SANITIZE=1 BUILD=build/fuzz CPPFLAGS=-fsanitize=fuzzer-no-link \
	    $(PARSERS:%=fuzz-%)

fuzz-%: $(BUILD)/tests/fuzz/target
	@tests/fuzz/run $(BUILD) $* $(SECONDS)

$(KERNEL_OBJECTS): private override CPPFLAGS := $(filter-out -fsanitize=fuzzer%,$(CPPFLAGS))

$(BUILD)/tests/fuzz/target: %: %.o $(BUILD)/libhypo.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LDLIBS) -o $@

# Lint. A file is tidied again when it or any header changes.

C_FILES := $(sort $(shell find $(wildcard grammar runtime interp stdlib tests examples) -name '*.[ch]'))
SHELL_FILES := .ci/run tests/run tests/install tests/fuzz/run stdlib/embed.sh docs/reference.sh

$(BUILD)/can-lint: $(SETTINGS)
	$(call require,$(TEST_NEEDS) $(LINT_NEEDS),deps lint)
	@touch $@

$(BUILD)/tidy/%: %.c .clang-tidy $(filter %.h,$(C_FILES)) $(BUILD)/grammar/parser.h $(BUILD)/can-lint
	@clang-tidy --quiet $< -- $(LANGUAGE) -idirafter interp $(TIDY_FLAGS) -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

lint: $(patsubst %.c,$(BUILD)/tidy/%,$(filter %.c,$(C_FILES)))
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SHELL_FILES)
	/usr/bin/flake8 --max-line-length 100 tests
	cd tests/bench && /usr/bin/mypy --strict --ignore-missing-imports --explicit-package-bases \
	    --cache-dir $(abspath $(BUILD))/mypy .

format: $(BUILD)/can-lint
	@clang-format -i $(C_FILES)

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
