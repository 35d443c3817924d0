# The shared library, and make install, uninstall and dist.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

VERSION = $(shell sed -n 's/.*HC_VERSION "\(.*\)"/\1/p' src/base/version.h)
# It changes only if a program that was built with an earlier include/hypercol.h would break.
SONAME = libhypercol.so.0
SHARED = libhypercol.so.$(VERSION)
TARBALL = hypercol-$(VERSION)

.PHONY: install uninstall dist

all: $(BUILD)/$(SHARED)
# Tests install side by side, and must find everything made.
test: $(BUILD)/hypercol.1 $(BUILD)/hypercol.bash

# The archive supplies only what the public functions reach.
SHARED_PARTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard library/*.c)) $(BUILD)/libhypercol.a \
               library/exports.map
LINK_SHARED = $(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=library/exports.map \
              $(filter-out %.map,$^) $(LIBS) -o $@

$(BUILD)/$(SHARED): $(SHARED_PARTS)
	@$(LINK_SHARED)

$(BUILD)/hypercol.1: tools/install/man.sh $(BUILD)/hypercol
	@sh $^ > $@.new && mv $@.new $@

$(BUILD)/hypercol.bash: tools/install/completion.sh $(BUILD)/hypercol
	@sh $^ > $@.new && mv $@.new $@

# Outside the system's own folders, a program must be told where the library is.
comma = ,
RPATH = $(if $(filter /usr,$(PREFIX)),,-Wl$(comma)-rpath$(comma)$${libdir})
escape_spaces = $(subst $() ,\ ,$(1))

MAN_PAGE = $(DATADIR)/man/man1/hypercol.1
COMPLETION = $(DATADIR)/bash-completion/completions/hypercol
PC_FILE = $(LIBDIR)/pkgconfig/hypercol.pc
DOCDIR = $(DATADIR)/doc/hypercol

# $(call put,MODE,FILE,DESTINATION)
put = mkdir -p "$$(dirname "$(DESTDIR)$(3)")" && install -m $(1) $(2) "$(DESTDIR)$(3)"

install: $(BUILD)/hypercol $(BUILD)/libhypercol.a $(BUILD)/$(SHARED) $(BUILD)/hypercol.1 \
         $(BUILD)/hypercol.bash
	@$(call put,755,$(BUILD)/hypercol,$(BINDIR)/hypercol)
	@$(call put,644,include/hypercol.h,$(INCLUDEDIR)/hypercol.h)
	@$(call put,644,$(BUILD)/libhypercol.a,$(LIBDIR)/libhypercol.a)
	@$(call put,755,$(BUILD)/$(SHARED),$(LIBDIR)/$(SHARED))
	@ln -sf $(SHARED) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	@ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libhypercol.so"
	@$(call put,644,$(BUILD)/hypercol.1,$(MAN_PAGE))
	@$(call put,644,$(BUILD)/hypercol.bash,$(COMPLETION))
	@for page in $(notdir $(wildcard docs/*.*)); do \
	    $(call put,644,docs/$$page,$(DOCDIR)/$$page) || exit; done
	@$(call put,644,/dev/null,$(PC_FILE))
	@printf '%s\n' 'libdir=$(call escape_spaces,$(LIBDIR))' \
	    'includedir=$(call escape_spaces,$(INCLUDEDIR))' '' 'Name: hypercol' \
	    'Description: Columns of neural layers across MPI ranks; compile with mpicc' \
	    'Version: $(VERSION)' 'Cflags: -I$${includedir}' 'Libs: -L$${libdir} $(RPATH) -lhypercol' \
	    'Libs.private: -fopenmp $(LDFLAGS) $(LIBS)' > "$(DESTDIR)$(PC_FILE)"
	@echo "Installed $(DESTDIR)$(BINDIR)/hypercol, with its library and manual."

uninstall:
	@rm -f "$(DESTDIR)$(BINDIR)/hypercol" "$(DESTDIR)$(INCLUDEDIR)/hypercol.h" \
	    "$(DESTDIR)$(MAN_PAGE)" "$(DESTDIR)$(COMPLETION)" "$(DESTDIR)$(PC_FILE)" \
	    $(foreach name,libhypercol.a libhypercol.so $(SONAME) $(SHARED),"$(DESTDIR)$(LIBDIR)/$(name)") \
	    $(foreach page,$(notdir $(wildcard docs/*.*)),"$(DESTDIR)$(DOCDIR)/$(page)")
	@rmdir "$(DESTDIR)$(DOCDIR)" 2>/dev/null || true

dist:
	@mkdir -p $(BUILD)
	@sh tools/install/dist.sh $(TARBALL) $(BUILD)
