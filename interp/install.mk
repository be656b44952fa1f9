# Libraries for embedding, installing, and the two kinds of package.

VERSION := $(shell sed -n 's/^\#define HYPO_VERSION "\(.*\)"/\1/p' interp/hypo.h)
SONAME := libhypo.so.0
SHARED := libhypo.so.$(VERSION)
ARCHIVE := hypo-$(VERSION)

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
OBJCOPY ?= objcopy

# Outside the loader's own folders, a host must be told where the library is.
RUN_PATH := -Wl,-rpath,$${libdir}

.PHONY: libraries install uninstall dist deb test-install

libraries: $(BUILD)/lib/$(SHARED) $(BUILD)/lib/libhypo.a

$(BUILD)/lib/$(SHARED): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME) $^ $(LDLIBS) -o $@

# Joined into one object, whose inner names can then be hidden from the host's linker.
$(BUILD)/lib/libhypo.a: $(OBJECTS)
	@mkdir -p $(@D)
	$(LD) -r $^ -o $(@D)/hypo.o
	$(OBJCOPY) --localize-hidden $(@D)/hypo.o
	@rm -f $@ && $(AR) rcs $@ $(@D)/hypo.o

# Each is a file of the tree, then where it goes.
EDITOR_FILES := $(patsubst grammar/editors/%,%,$(wildcard grammar/editors/vim/*/* grammar/editors/vscode/*))
COPIES := interp/hypo.h:include/hypo.h docs/hypo.1:share/man/man1/hypo.1 \
          $(foreach file,README.md CHANGELOG.md LICENSE $(wildcard docs/*.md docs/*/*.png examples/*.* examples/*/*.*), \
            $(file):share/doc/hypo/$(file)) \
          $(foreach file,$(EDITOR_FILES),grammar/editors/$(file):share/hypo/$(file))
LIBRARY_FILES := $(SHARED) $(SONAME) libhypo.so libhypo.a pkgconfig/hypo.pc

# The loader finds a library in /usr/local/lib only through its cache.
REFRESH_LOADER = test -n "$(DESTDIR)" || test "$$(id -u)" != 0 || ldconfig

install: $(BUILD)/hypo libraries
	install -D -m 755 $(BUILD)/hypo "$(DESTDIR)$(PREFIX)/bin/hypo"
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/lib/$(SHARED) $(BUILD)/lib/libhypo.a
	ln -sf $(SHARED) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libhypo.so"
	@printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' '' 'Name: hypo' \
	    'Description: An interpreter for a language of learning problems' 'Version: $(VERSION)' \
	    'Cflags: -I$${prefix}/include' \
	    'Libs: -L$${libdir} $(if $(filter /usr /usr/local,$(PREFIX)),,$(RUN_PATH) )-lhypo' \
	    'Libs.private: $(filter -l% -pthread,$(filter-out -ledit,$(LDLIBS)))' >$(BUILD)/hypo.pc
	install -D -m 644 $(BUILD)/hypo.pc "$(DESTDIR)$(LIBDIR)/pkgconfig/hypo.pc"
	@for copy in $(COPIES); do install -D -m 644 "$${copy%:*}" "$(DESTDIR)$(PREFIX)/$${copy#*:}" || exit; done
	@$(REFRESH_LOADER)

uninstall:
	@rm -f "$(DESTDIR)$(PREFIX)/bin/hypo"
	@for file in $(LIBRARY_FILES); do rm -f "$(DESTDIR)$(LIBDIR)/$$file"; done
	@for copy in $(COPIES); do rm -f "$(DESTDIR)$(PREFIX)/$${copy#*:}"; done
	@for folder in share/doc/hypo share/hypo; do \
	    ! test -d "$(DESTDIR)$(PREFIX)/$$folder" || \
	    find "$(DESTDIR)$(PREFIX)/$$folder" -type d -empty -delete; done
	@$(REFRESH_LOADER)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(ARCHIVE).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
	    --transform 's|^|$(ARCHIVE)/|S' Makefile README.md CHANGELOG.md LICENSE .ci .clang-format \
	    .clang-tidy grammar runtime interp stdlib examples tests docs

# dpkg-shlibdeps finds what is linked. OpenBLAS is loaded, and gnuplot started, only on first use.
DEB := $(abspath $(BUILD))/deb
deb: $(BUILD)/hypo libraries
	$(call require,$(PACKAGE_NEEDS),deps deb)
	@rm -rf $(DEB) && mkdir -p $(DEB)/debian $(DEB)/root/DEBIAN && touch $(DEB)/debian/control
	@$(MAKE) --no-print-directory install DESTDIR=$(DEB)/root PREFIX=/usr \
	    LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@cd $(DEB)/root/usr && strip --strip-unneeded bin/hypo lib/*/$(SHARED) && \
	    strip --strip-debug lib/*/libhypo.a && gzip -9n share/man/man1/hypo.1
	@cd $(DEB) && linked=$$(dpkg-shlibdeps -O root/usr/bin/hypo root/usr/lib/*/$(SHARED)) && \
	    printf '%s\n' 'Package: hypo' 'Version: $(VERSION)' "Architecture: $$(dpkg --print-architecture)" \
	    "Maintainer: $${DEBFULLNAME:-The Hypo project}$${DEBEMAIL:+ <$$DEBEMAIL>}" 'Section: science' 'Priority: optional' \
	    "Installed-Size: $$(du -sk root/usr | cut -f1)" "Depends: $${linked#*=}, libopenblas0-pthread" \
	    'Recommends: gnuplot-nox' 'Suggests: dataset-fashion-mnist' \
	    'Description: interpreter for a language of learning problems' \
	    ' The command, the C library and its header.' >root/DEBIAN/control
	@echo 'activate-noawait ldconfig' >$(DEB)/root/DEBIAN/triggers
	dpkg-deb --root-owner-group --build $(DEB)/root $(BUILD)

test-install: $(BUILD)/hypo libraries
	$(call require,$(PACKAGE_NEEDS) $(INSTALL_TEST_NEEDS),deps test-install)
	@MAKE='$(MAKE)' tests/install $(BUILD)

# The hosts with several threads, under ThreadSanitizer, which cannot share a build with ASan.
THREADED_HOSTS := $(BUILD)/examples/embed/threads $(BUILD)/tests/hosts/interpreters

$(THREADED_HOSTS): $(BUILD)/%: %.c $(BUILD)/libhypo.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -idirafter interp $^ $(LDLIBS) -o $@

.PHONY: test-threads run-threaded-hosts
test-threads:
	@$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread' run-threaded-hosts

run-threaded-hosts: $(THREADED_HOSTS)
	@for host in $^; do setarch -R $$host >/dev/null || exit; done
