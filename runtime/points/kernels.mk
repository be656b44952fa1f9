# The loops over points are compiled once for each instruction set, as the engine's kernels are.
POINT_OBJECTS := $(foreach isa,$(KERNEL_ISAS),$(BUILD)/runtime/points/kernels/exact_$(isa).o \
                                              $(BUILD)/runtime/points/kernels/rough_$(isa).o)
OBJECTS += $(POINT_OBJECTS)

$(POINT_OBJECTS): $(BUILD)/runtime/points/kernels/%.o: $(wildcard runtime/points/kernels/*.c)
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -ffp-contract=off -DKERNELS=$* \
	    $(KERNEL_FLAGS_$(lastword $(subst _, ,$*))) \
	    -c runtime/points/kernels/$(firstword $(subst _, ,$*)).c -o $@
