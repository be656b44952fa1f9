# The kernels are one source file, compiled once for each instruction set and precision.
# `make deps` may have yet to install the compiler when this is read.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
KERNEL_ISAS := portable $(if $(filter x86_64%,$(MACHINE)),avx2 avx512)
KERNEL_BUILDS := $(foreach isa,$(KERNEL_ISAS),$(isa)_double $(isa)_single)
KERNEL_OBJECTS := $(KERNEL_BUILDS:%=$(BUILD)/runtime/array/kernels/%.o)
OBJECTS += $(KERNEL_OBJECTS)

KERNEL_FLAGS_avx2 := -march=x86-64-v3 -DVECTOR_BYTES=32
KERNEL_FLAGS_avx512 := -march=x86-64-v4 -mprefer-vector-width=512 -DVECTOR_BYTES=64
KERNEL_FLAGS_single := -DREAL_BYTES=4

# Multiplications are fused with additions only where the source says so.
$(KERNEL_OBJECTS): $(BUILD)/runtime/array/kernels/%.o: runtime/array/kernels/build.c
	@mkdir -p $(@D)
	$(COMPILE) -ffp-contract=off -DKERNELS=kernels_$* \
	    $(foreach word,$(subst _, ,$*),$(KERNEL_FLAGS_$(word)))

# Clang takes minutes over a build's unrolled loops once the sanitizers have added their checks.
ifneq ($(and $(SANITIZE),$(findstring clang,$(CC))),)
$(KERNEL_OBJECTS): private ALL_CFLAGS += -fno-unroll-loops -Wno-pass-failed \
    -mllvm -pragma-unroll-threshold=0 -mllvm -asan-instrumentation-with-call-threshold=0
endif
