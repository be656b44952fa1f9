# Builds Hypo. All output goes to $(BUILD).
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Werror -Wmissing-prototypes -Wstrict-prototypes -Wshadow
LIBRARIES := gsl sleef zlib
ALL_CFLAGS = -std=c11 -D_GNU_SOURCE -I. -I$(BUILD) -pthread -fPIC -fvisibility=hidden \
             -fno-math-errno $(WARNINGS) $(CFLAGS)
LDLIBS = -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lglpk -ldl -lm -pthread

SOURCES := $(wildcard grammar/*.c runtime/*/*.c interp/*.c stdlib/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)

$(BUILD)/libhypo.a: $(OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

# One Criterion program for each file of tests/unit.
$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libhypo.a
	$(CC) $(CFLAGS) $^ -lcriterion $(LDLIBS) -o $@

.SECONDARY:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
